properties:
  known_network:
    description: A table of known edges, with the columns `source` and `target`, against which the networks are scored. A simulated atlas uses its planted network.
    type: [string, "null"]
  controls:
    description: The controls behind the claims. The paper has none of them.
    type: object
    properties:
      depth:
        description: The controls thin every cell to this number of counts, and leave out cells with fewer. If unset, it follows from `depth_quantile`.
        type: [integer, "null"]
        minimum: 1
      depth_quantile:
        description: The common depth is chosen so that this share of the shallowest time point's cells falls short of it, and is left out.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.1
      cells_per_embryo:
        description: The most cells that one embryo contributes to a control network.
        type: integer
        minimum: 1
        default: 1000
      draws:
        description: How many times each stage's network is built from a random draw of its embryos. A draw has half as many embryos as the stage with the fewest. Controls that need only a mean get a third as many draws.
        type: integer
        minimum: 5
        default: 20
        presets: {small: 12}
      permutations:
        description: How many times the embryos are dealt to the stages at random, as a further control that the hourglass must beat. It is off at 0, and otherwise needs at least 19 for P to reach 0.05.
        type: integer
        anyOf: [{const: 0}, {minimum: 19}]
        default: 0
      starts:
        description: How many times Louvain cuts each control network into modules. One is usually enough, since the draws differ far more than the starts do.
        type: integer
        minimum: 1
        default: 1
      training_seeds:
        description: Further seeds from which to train the model, so that the claims' intervals allow for the chance in training. If unset, they are the two after `seed`, or none with `pretrained`. With `[]`, no claim that depends on the model is decided.
        type: [array, "null"]
        items: {type: integer, minimum: 0}
        uniqueItems: true
      resamples:
        description: How many times the embryos are resampled to get the intervals of trends, losses and accuracies.
        type: integer
        minimum: 100
        default: 1000
      neighbours:
        description: To score the embeddings, this many of a cell's nearest neighbours vote on its type, time and domain.
        type: integer
        minimum: 1
        default: 15
      accuracy_cells:
        description: That score is measured on a random sample of at most this many cells.
        type: integer
        minimum: 100
        default: 10000
        presets: {small: 2000}
      jobs:
        description: The number of jobs among which the measuring of the control networks is divided. It changes no result.
        type: integer
        minimum: 1
        maximum: 50
        default: 8
        presets: {small: 1}
  claims:
    description: How the paper's claims are applied to your atlas.
    type: object
    properties:
      peak_time:
        description: The time point near which the enrichment of developmental terms is claimed to peak. The default is the paper's.
        type: string
        default: 2dpf
      domains:
        description: Your names for the three domains of the paper's Figure 2.
        type: object
        properties:
          lateral_mesoderm:
            description: Your name for the lateral mesoderm, where gene similarity is claimed to fall.
            type: string
            default: lateral_mesoderm
          neural_crest:
            description: Your name for the neural crest, where gene similarity is claimed to fall.
            type: string
            default: neural_crest
          hematopoietic_system:
            description: Your name for the hematopoietic system, where gene similarity is claimed to rise.
            type: string
            default: hematopoietic_system
      comparable_within:
        description: Where the paper claims that two values do not differ, these margins say how close they must be. The paper gives none.
        type: object
        properties:
          modularity:
            description: The margin between two stages' modularities, as a share of their mean.
            type: number
            exclusiveMinimum: 0
            default: 0.1
          perturbation:
            description: The margin between the stages' responses to a perturbation, as a share of its mean impact.
            type: number
            exclusiveMinimum: 0
            default: 0.1
          loss:
            description: The margin between the training and held-out losses, as a share of the held-out loss.
            type: number
            exclusiveMinimum: 0
            default: 0.02
