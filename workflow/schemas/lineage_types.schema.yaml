$schema: https://json-schema.org/draft/2020-12/schema
description: Cell types, their names, and gene classes.
properties:
  reference_stage:
    description: The last stage before zygotic transcription starts. It shows which genes are maternal and which zygotic, and only later stages are analysed. The default is the paper's.
    type: integer
    minimum: 0
    default: 4
  featured_stage:
    description: The stage that Figures 1 and 2 show. If the dataset lacks it, they show the earliest, and the other stages always get figures of their own. The default is the paper's.
    type: integer
    minimum: 2
    default: 16
  markers:
    description: "A table of the blastomeres in which each marker gene is high, with the columns stage, gene and blastomere, and optionally name. `geometry: ascidian` brings published markers."
    type: [string, "null"]
  type_names:
    description: A table that gives each blastomere its cell type, with the columns stage, cell_type and blastomere. It overrules the markers.
    type: [string, "null"]
  cell_types:
    description: The clustering that finds cell types, by splitting the cells again and again in a way that fits every embryo.
    type: object
    properties:
      trials:
        description: The number of random clusterings that vote for the genes of a split. The default is the authors'.
        type: integer
        minimum: 10
        default: 4000
        presets: {small: 1000}
      genes:
        description: The most genes that one split uses.
        type: integer
        minimum: 1
        maximum: 50
        default: 5
      level:
        description: The accepted chance of any false split at a stage. Each group of cells is tested at this level times its share of the embryo.
        type: number
        minimum: 0.001
        maximum: 0.5
        default: 0.05
      permutations:
        description: The most shuffled datasets in the test of one split, unless its level needs more. A test stops as soon as more would not change its outcome.
        type: integer
        minimum: 19
        default: 9999
      resampling:
        description: The repeated clusterings that choose a split's genes, its number of clusters and its labels.
        type: object
        properties:
          runs:
            description: How many times the clustering is repeated, with expression redrawn within its error bars, to see how consistent it is. The default is the authors'.
            type: integer
            minimum: 10
            default: 200
            presets: {small: 50}
          share:
            description: The share of the cells that each of those runs uses. The default is the authors'.
            type: number
            minimum: 0.5
            maximum: 1
            default: 0.9
          most_clusters:
            description: The most clusters that one split may make. The authors' code stops at 3, but their figure has 4.
            type: integer
            minimum: 2
            maximum: 16
            default: 4
          label_runs:
            description: The cells' labels come from the most typical of this many runs. The default is the authors'.
            type: integer
            minimum: 1
            maximum: 500
            default: 20
          label_noise:
            description: The factor by which the error bars are scaled in the runs that give the labels. The default is the authors'.
            type: number
            minimum: 0
            default: 0.25
  gene_classes:
    description: The rules for calling a gene differentially expressed, zygotic or maternal.
    type: object
    properties:
      p_value:
        description: A gene differs between cell types if its adjusted p is below this. The default is the paper's.
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.01
      silent_reads:
        description: A zygotic gene must have fewer reads than this in every cell of the reference stage. The default is the paper's.
        type: integer
        minimum: 1
        default: 10
      zygotic_reads:
        description: A zygotic gene must have more reads than this in some cell of the stage that is analysed. The default is the paper's.
        type: integer
        minimum: 0
        default: 100
      maternal_reads:
        description: A maternal gene must have more reads than this in some cell of the reference stage. The default is the paper's.
        type: integer
        minimum: 0
        default: 500
      fallback_genes:
        description: If under three genes differ significantly between types, this many that differ most are analysed instead, and the results are marked as exploratory.
        type: integer
        minimum: 3
        default: 50
