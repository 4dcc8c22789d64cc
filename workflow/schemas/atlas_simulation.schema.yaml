properties:
  simulate:
    description: Set this to simulate an atlas shaped like Zebrahub, with its gene sets and transcription factors, in place of reading `counts`.
    type: [object, "null"]
    default: null
    properties:
      cells:
        description: The number of cells, which are spread over 40 fish and 10 domains. Zebrahub has 120444.
        type: integer
        minimum: 200
        default: 4000
      genes:
        description: The number of genes. Zebrahub has 32060.
        type: integer
        minimum: 200
        default: 1200
      cell_types:
        description: The number of cell types. Zebrahub has 154.
        type: integer
        minimum: 10
        default: 30
      depth:
        description: The median number of counts in a cell, at a deeply sequenced time point. Zebrahub has about 40000.
        type: number
        minimum: 100
        default: 4000
      cell_imbalance:
        description: How unevenly the cells are spread over fish and domains. At 1 the shares are Zebrahub's, and at 0 they are equal.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      depth_imbalance:
        description: How shallow the three late time points are. At 1 they have 15% of the depth, about as in Zebrahub, and at 0 all depths are equal.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      program_strength:
        description: How far a gene rises when its module, domain, cell type or wave in time is on, as the natural log of its fold change.
        type: number
        minimum: 0
        maximum: 10
        default: 2.5
      cross_talk:
        description: The chance that, in any one cell, a module's gene follows a second module in place of its own.
        type: number
        minimum: 0
        maximum: 1
        default: 0.45
      hourglass:
        description: The share of that cross-talk which is lost at 16 and 19 hpf. At 0, no hourglass is planted.
        type: number
        minimum: 0
        maximum: 1
        default: 1
      domain_trend:
        description: The strength of the trends that are planted in four domains. Over the time course, their cells' noise and their chance of turning a module on fall or rise by a factor of exp(2 x this).
        type: number
        minimum: 0
        maximum: 2
        default: 1
      batch_effect:
        description: How much each gene differs from fish to fish, as the SD of the natural log of its fold change.
        type: number
        minimum: 0
        maximum: 2
        default: 0.1
      damaged_cells:
        description: The share of cells that are shallow and rich in mitochondrial counts.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.01
