properties:
  similarity:
    description: Gene similarity (Figures 1 to 3), which is how alike a gene's embeddings are in the cells of one embryo.
    type: object
    properties:
      min_embryos:
        description: A gene is kept only if at least this many embryos have two or more cells that hold it. The default is the paper's.
        type: integer
        minimum: 1
        default: 3
      more_cells_than:
        description: A gene is kept only if those embryos have, on average, more than this many cells that hold it. The default is the paper's.
        type: number
        minimum: 0
        default: 4
      max_pooled_sd:
        description: A gene is kept only if the SD of its similarity, pooled over embryos, is under this. If unset, it is the paper's 0.05 for a model of the paper's task. The default model then has no limit, since its cosines do not crowd near 1.
        type: [number, "null"]
        exclusiveMinimum: 0
      min_genes:
        description: A time point, domain or cell type gets a median similarity only if it has this many kept genes.
        type: integer
        minimum: 1
        default: 10
      jobs:
        description: The number of GPU jobs among which the time points are divided. It changes no result.
        type: integer
        minimum: 1
        default: 3
        presets: {small: 1}
      memory_gb:
        description: The most memory, in GB, for one embryo's gene embeddings under the `paper` preset. Beyond it, they go through temporary files. On a GPU they take at most 45% of the card.
        type: number
        exclusiveMinimum: 0
        default: 8
        presets: {small: 1}
  enrichment:
    description: The tests of gene sets. They are applied to genes ranked by similarity, to modules, and to the roles of `influence`.
    type: object
    properties:
      min_size:
        description: A gene set is tested only if it holds at least this many of the analysed genes.
        type: integer
        minimum: 2
        default: 15
        presets: {small: 8}
      max_size:
        description: A gene set is tested only if it holds at most this many of the analysed genes.
        type: integer
        minimum: 2
        default: 500
      permutations:
        description: The number of random gene sets that each normalised enrichment score (NES) is compared with.
        type: integer
        minimum: 100
        default: 1000
      fdr:
        description: The false discovery rate under which a term is called enriched.
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.05
      top_terms:
        description: How many of each category's best terms Figure 1 averages. The default is the paper's.
        type: integer
        minimum: 1
        default: 10
      categories:
        description: The keywords that put a term in each category. They may occur anywhere in its name, in any case. A term that fits two categories is put in neither.
        type: object
        minProperties: 1
        additionalProperties:
          type: array
          minItems: 1
          items: {type: string, minLength: 1}
        default:
          developmental:
            - development
            - differentiation
            - morphogenesis
            - embryo
            - gastrulation
            - pattern specification
            - pattern formation
            - axis specification
            - regionalization
            - cell fate
            - somitogenesis
            - neurogenesis
            - organogenesis
            - angiogenesis
            - poiesis
            - transcription factor # so that it fits both, and does not pass for housekeeping
          housekeeping:
            - metabolic
            - biosynthetic
            - catabolic
            - glycolytic
            - respiration
            - oxidative phosphorylation
            - transcription
            - splicing
            - rna processing
            - translation
            - ribosom
            - protein folding
            - dna repair
            - dna replication
      jobs:
        description: The number of jobs among which the time points are divided. It changes no result.
        type: integer
        minimum: 1
        default: 5
        presets: {small: 1}
  trends:
    description: The paper's own tests of the domains' trends (Figure 2) and of the timing of cell types (Figure 3).
    type: object
    properties:
      resamples:
        description: How many times each domain's time points are resampled to get the interval of its line. The default is the paper's.
        type: integer
        minimum: 100
        default: 10000
      significance:
        description: The significance level of those tests. For the trends, it is a false discovery rate over the domains. It decides no claim.
        type: number
        exclusiveMinimum: 0
        maximum: 0.2
        default: 0.05
  umap:
    description: The UMAP of the cell embeddings in Figure 1.
    type: object
    properties:
      max_cells:
        description: If the atlas has more cells than this, a random sample of this many is drawn.
        type: integer
        minimum: 50
        default: 25000
        presets: {small: 5000}
      neighbours:
        description: The number of cells in each cell's neighbourhood, counting the cell itself.
        type: integer
        minimum: 3
        default: 15
      min_dist:
        description: How close together points may lie. A smaller value gives tighter clusters.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
  topology:
    description: The measures of the shape of each stage's network (Figure 4).
    type: object
    properties:
      starts:
        description: How many times Louvain and Leiden each cut the network into modules, from a random start. The default is the paper's.
        type: integer
        minimum: 2
        default: 20
      min_tail:
        description: A power law is fitted to the genes with most edges, and needs at least this many of them.
        type: integer
        minimum: 10
        default: 50
      hubs:
        description: How many genes of each network are marked as hubs. They are those that receive most edges.
        type: integer
        minimum: 1
        default: 20
  influence:
    description: Which genes are often chosen as partners by others (influencers), and which mostly choose others (influenced).
    type: object
    properties:
      share:
        description: The share of the genes that are called influencers. The same share is called influenced.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.1
      min_cells:
        description: A gene gets a role only if at least this many of a stage's cells hold it.
        type: integer
        minimum: 1
        default: 10
