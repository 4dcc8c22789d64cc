properties:
  simulate:
    description: Simulates the counts, gene sets and transcription factors of an atlas shaped like Zebrahub.
    type: [object, "null"]
    default: null
    properties:
      cells:
        description: Number of cells, over 40 fish and 10 domains. Zebrahub has 120444.
        type: integer
        minimum: 200
        default: 4000
      genes:
        description: Number of genes. Zebrahub has 32060.
        type: integer
        minimum: 200
        default: 1200
      cell_types:
        description: Number of cell types. Zebrahub has 154.
        type: integer
        minimum: 10
        default: 30
      depth:
        description: Median counts of a deeply sequenced cell. Zebrahub has about 40000.
        type: number
        minimum: 100
        default: 4000
      cell_imbalance:
        description: 1 gives Zebrahub's shares of cells per fish and domain, and 0 gives equal shares.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      depth_imbalance:
        description: 1 gives three late time points 15% of the depth, about as in Zebrahub, and 0 gives equal depth.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      program_strength:
        description: Natural log of the fold change of a gene whose module, domain, cell type or time wave is on.
        type: number
        minimum: 0
        maximum: 10
        default: 2.5
      cross_talk:
        description: Chance that, in a cell, a module's gene follows a second module instead of its own.
        type: number
        minimum: 0
        maximum: 1
        default: 0.45
      hourglass:
        description: Share of the cross-talk that is lost at 16 and 19 hpf. 0 plants no hourglass.
        type: number
        minimum: 0
        maximum: 1
        default: 1
      domain_trend:
        description: In four domains, the cells' own noise and their chance of turning a module on fall or rise by a factor of exp(2 x this) over the time course.
        type: number
        minimum: 0
        maximum: 2
        default: 1
      batch_effect:
        description: SD of the natural log of each gene's fold change in each fish.
        type: number
        minimum: 0
        maximum: 2
        default: 0.1
      damaged_cells:
        description: Share of cells that are shallow and rich in mitochondrial counts.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.01
