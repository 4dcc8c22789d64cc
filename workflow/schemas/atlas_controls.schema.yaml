properties:
  known_network:
    description: A table of known edges, with the columns `source` and `target`, to score attention against. A simulated atlas has its planted one.
    type: [string, "null"]
  controls:
    description: The controls behind the claims. The paper has none of them.
    type: object
    properties:
      depth:
        description: The counts to which every cell is thinned; a cell with fewer is left out. Without it, `depth_quantile` chooses.
        type: [integer, "null"]
        minimum: 1
      depth_quantile:
        description: The share of the shallowest time point's cells that may fall short of the common depth.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.1
      cells_per_embryo:
        description: The most cells that an embryo gives to the control networks.
        type: integer
        minimum: 1
        default: 1000
      draws:
        description: Networks per stage, each from as many embryos as half of the poorest stage has. A control that only stands beside the verdict gets a third as many.
        type: integer
        minimum: 5
        default: 20
        presets: {small: 12}
      permutations:
        description: Permutations of the stage labels between embryos, which a waist must then beat too. It takes 19 for P to reach 0.05.
        type: integer
        anyOf: [{const: 0}, {minimum: 19}]
        default: 0
      starts:
        description: Louvain starts for each control network. Their scatter is small beside that between draws.
        type: integer
        minimum: 1
        default: 1
      training_seeds:
        description: More seeds to train the model from, so that the claims' intervals cover training. Without it, the two after `seed`. With `[]`, no claim that rests on the model is decided.
        type: [array, "null"]
        items: {type: integer, minimum: 0}
        uniqueItems: true
      resamples:
        description: Bootstrap resamples of the embryos, for trends, losses and accuracies.
        type: integer
        minimum: 100
        default: 1000
      neighbours:
        description: The nearest cells that vote on a cell's type, time and domain.
        type: integer
        minimum: 1
        default: 15
      accuracy_cells:
        description: Those votes are taken among a random sample of at most this many cells.
        type: integer
        minimum: 100
        default: 10000
        presets: {small: 2000}
      jobs:
        description: The control networks are dealt among this many jobs to be measured. It changes no result.
        type: integer
        minimum: 1
        maximum: 50
        default: 8
        presets: {small: 1}
  claims:
    description: How the paper's claims are read.
    type: object
    properties:
      peak_time:
        description: The time point near which the enrichment of developmental terms should peak. The paper's value.
        type: string
        default: 2dpf
      domains:
        description: The atlas's names for the three domains of the paper's Figure 2.
        type: object
        properties:
          lateral_mesoderm:
            description: The domain whose similarity should fall as the lateral mesoderm's does.
            type: string
            default: lateral_mesoderm
          neural_crest:
            description: The domain whose similarity should fall as the neural crest's does.
            type: string
            default: neural_crest
          hematopoietic_system:
            description: The domain whose similarity should rise as the hematopoietic system's does.
            type: string
            default: hematopoietic_system
      comparable_within:
        description: What counts as no difference, where the paper claims that there is none. It gives no values.
        type: object
        properties:
          modularity:
            description: As a share of the two stages' mean modularity.
            type: number
            exclusiveMinimum: 0
            default: 0.1
          perturbation:
            description: As a share of the perturbation's mean impact.
            type: number
            exclusiveMinimum: 0
            default: 0.1
          loss:
            description: As a share of the held-out loss.
            type: number
            exclusiveMinimum: 0
            default: 0.02
