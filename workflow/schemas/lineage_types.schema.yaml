$schema: https://json-schema.org/draft/2020-12/schema
description: Cell types, their names, and gene classes.
properties:
  reference_stage:
    description: The last stage before zygotic transcription (the paper's). It defines the gene classes, and only later stages are analysed.
    type: integer
    minimum: 0
    default: 4
  featured_stage:
    description: The stage that Figures 1 and 2 show (the paper's), or else the earliest. The others get figures of their own.
    type: integer
    minimum: 2
    default: 16
  markers:
    description: "A table of where genes are high (stage, gene, blastomere; optional name). `geometry: ascidian` brings published ones."
    type: [string, "null"]
  type_names:
    description: A table that gives blastomeres their types (stage, cell_type, blastomere), and overrules the markers.
    type: [string, "null"]
  cell_types:
    description: The hierarchical, embryo-constrained clustering.
    type: object
    properties:
      trials:
        description: Random trial clusterings that vote for a split's genes (the authors').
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
      candidates:
        description: How many of a group's most variable genes can be voted for.
        type: integer
        minimum: 1
        default: 300
      level:
        description: The chance of any false split at a stage. Each group is tested at its share of it.
        type: number
        minimum: 0.001
        maximum: 0.5
        default: 0.05
      permutations:
        description: The most null data sets for one test, unless its level needs more. A test stops as soon as more would not change its outcome.
        type: integer
        minimum: 19
        default: 9999
      resampling:
        description: How a split's genes, clusters and labels are chosen.
        type: object
        properties:
          runs:
            description: Clusterings of posterior draws behind each consistency score (the authors').
            type: integer
            minimum: 10
            default: 200
            presets: {small: 50}
          share:
            description: The share of cells in each of those runs (the authors').
            type: number
            minimum: 0.5
            maximum: 1
            default: 0.9
          most_clusters:
            description: The most clusters that one split makes (the authors' code stops at 3, and their figure has 4).
            type: integer
            minimum: 2
            maximum: 16
            default: 4
          label_runs:
            description: The labels come from the most typical of this many runs (the authors').
            type: integer
            minimum: 1
            maximum: 500
            default: 20
          label_noise:
            description: Scales the error bars in those runs (the authors').
            type: number
            minimum: 0
            default: 0.25
  gene_classes:
    description: Differentially expressed, zygotic and maternal genes.
    type: object
    properties:
      p_value:
        description: A gene differs between types below this adjusted p (the paper's).
        type: number
        exclusiveMinimum: 0
        maximum: 1
        default: 0.01
      silent_reads:
        description: A zygotic gene has fewer reads than this in every cell of the reference stage (the paper's).
        type: integer
        minimum: 1
        default: 10
      zygotic_reads:
        description: A zygotic gene has more reads than this in some cell of its own stage (the paper's).
        type: integer
        minimum: 0
        default: 100
      maternal_reads:
        description: A maternal gene has more reads than this in some cell of the reference stage (the paper's).
        type: integer
        minimum: 0
        default: 500
      fallback_genes:
        description: Where no genes differ significantly, this many with the largest F are analysed, as exploratory.
        type: integer
        minimum: 3
        default: 50
