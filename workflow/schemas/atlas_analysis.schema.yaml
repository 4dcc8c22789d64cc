properties:
  similarity:
    description: How alike a gene's embeddings are between the cells of an embryo.
    type: object
    properties:
      min_embryos:
        description: A gene needs two or more cells in at least this many embryos. The paper's value.
        type: integer
        minimum: 1
        default: 3
      more_cells_than:
        description: A gene needs more than this many cells in those embryos, on average. The paper's value.
        type: number
        minimum: 0
        default: 4
      max_pooled_sd:
        description: A gene's pooled SD must be under this. Without it, a model of the paper's task has the paper's 0.05. One of hidden molecules has no limit, since its cosines do not crowd near 1.
        type: [number, "null"]
        exclusiveMinimum: 0
      min_genes:
        description: A time point, domain or cell type needs this many kept genes to get a median.
        type: integer
        minimum: 1
        default: 10
      jobs:
        description: The time points are dealt among this many GPU jobs. It changes no result.
        type: integer
        minimum: 1
        default: 3
        presets: {small: 1}
      memory_gb:
        description: An embryo's gene embeddings are held in memory up to this size, and go through temporary files beyond it. On a GPU they take at most 45% of the card.
        type: number
        exclusiveMinimum: 0
        default: 8
        presets: {small: 1}
  enrichment:
    description: Tests of gene sets, on genes ranked by similarity, on modules and on the roles of `influence`.
    type: object
    properties:
      min_size:
        description: A set is tested if it holds at least this many of the analysed genes.
        type: integer
        minimum: 2
        default: 15
        presets: {small: 8}
      max_size:
        description: A set is tested if it holds at most this many of the analysed genes.
        type: integer
        minimum: 2
        default: 500
      permutations:
        description: Random sets behind each normalised enrichment score (NES).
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
        description: How many terms of each category Figure 1 averages. The paper's value.
        type: integer
        minimum: 1
        default: 10
      categories:
        description: Each category's keywords, found anywhere in a term without regard to case. A term that fits two categories is in neither.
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
        description: The time points are dealt among this many jobs. It changes no result.
        type: integer
        minimum: 1
        default: 5
        presets: {small: 1}
  trends:
    description: Trends of domains (Figure 2) and the timing of cell types (Figure 3).
    type: object
    properties:
      resamples:
        description: Bootstrap resamples of each domain's time points. The paper's value.
        type: integer
        minimum: 100
        default: 10000
      significance:
        description: The level of the paper's own tests of a trend (as a false discovery rate over domains) and of timing. They decide no claim.
        type: number
        exclusiveMinimum: 0
        maximum: 0.2
        default: 0.05
  umap:
    description: The UMAP of the cell embeddings in Figure 1.
    type: object
    properties:
      max_cells:
        description: A larger atlas is drawn from a random sample of this many cells.
        type: integer
        minimum: 50
        default: 25000
        presets: {small: 5000}
      neighbours:
        description: The size of each cell's neighbourhood, itself included.
        type: integer
        minimum: 3
        default: 15
      min_dist:
        description: How close points may come in the layout.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      epochs:
        description: Passes of the layout's optimisation.
        type: integer
        minimum: 10
        default: 200
  topology:
    description: The measures of each stage's network (Figure 4).
    type: object
    properties:
      starts:
        description: Random starts of Louvain and of Leiden. The paper's value.
        type: integer
        minimum: 2
        default: 20
      min_tail:
        description: A power law is fitted only to a tail of at least this many genes.
        type: integer
        minimum: 10
        default: 50
      hubs:
        description: How many genes, of the highest in-degree, are marked as hubs in the exported network.
        type: integer
        minimum: 1
        default: 20
  influence:
    description: The genes that others draw on most, and those that mostly draw on others.
    type: object
    properties:
      share:
        description: The share of the judged genes that are called influencers, and the share called influenced.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.1
      min_cells:
        description: A gene must be among the tokens of this many of a stage's cells to get a role.
        type: integer
        minimum: 1
        default: 10
