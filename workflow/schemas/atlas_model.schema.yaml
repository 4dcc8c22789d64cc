$schema: https://json-schema.org/draft/2020-12/schema
description: Zebraformer, and what is asked of it.
properties:
  pretrained:
    description: A trained `model/` folder to use in place of training. That model's genes, and its limit on genes per cell, then apply.
    type: [string, "null"]
  model_threads:
    description: The most CPU threads for each job that runs the model. A small model gains little from more than one. In a local run, the default model takes at most half of `--cores`, so that two jobs run side by side.
    type: integer
    minimum: 1
    default: 8
    presets: {small: 1}
  tokens:
    type: object
    properties:
      max_tokens:
        description: The most genes that the model reads in one cell. It keeps the most informative ones, or under the paper's task those of highest rank.
        type: integer
        minimum: 8
        maximum: 8192
        default: 1024
        presets: {small: 512, paper: 512}
  model:
    type: object
    properties:
      width:
        description: The number of values in an embedding. It must be a multiple of `heads`.
        type: integer
        minimum: 4
        default: 128
        presets: {small: 96, paper: 384}
      layers:
        description: The number of transformer blocks. Embeddings come from the last but one. The default is the paper's.
        type: integer
        minimum: 2
        default: 2
      heads:
        description: The number of attention heads in each block.
        type: integer
        minimum: 1
        default: 2
        presets: {paper: 3}
      feed_forward:
        description: The width of the feed-forward layer inside each block.
        type: integer
        minimum: 4
        default: 128
        presets: {small: 64, paper: 1152}
      dropout:
        description: The share of hidden values that are dropped at random during training on masked genes. `paper` has BERT's default.
        type: number
        minimum: 0
        exclusiveMaximum: 1
        default: 0.0
        presets: {paper: 0.1}
      attention_dropout:
        description: The share of attention weights that are dropped at random during training on masked genes. Any value above 0 makes training on a CPU much slower.
        type: number
        minimum: 0
        exclusiveMaximum: 1
        default: 0.0
  training:
    type: object
    properties:
      task:
        description: What the model learns. `hidden_molecules` predicts some of a cell's molecules from the embedding of the others. `masked_tokens` is the paper's task, which guesses masked genes in a list that is ordered by rank.
        enum: [hidden_molecules, masked_tokens]
        default: hidden_molecules
        presets: {paper: masked_tokens}
      epochs:
        description: A fixed number of passes over the training cells. If unset, the length of training depends on the data, and it ends once the held-out loss stops falling.
        type: [integer, "null"]
        minimum: 1
        default: null
        presets: {paper: 10}
      effort:
        description: The limit on training when `epochs` is unset. The model is shown at most this many cells times the square root of the number of training cells, so doubling it allows twice as many steps.
        type: number
        exclusiveMinimum: 0
        default: 3800
        presets: {small: 1500}
      batch_size:
        description: The number of cells in each step of training.
        type: integer
        minimum: 1
        default: 128
        presets: {paper: 32}
      learning_rate:
        description: The highest learning rate of the optimiser, AdamW. The rate falls from it in a straight line, to zero at the end.
        type: number
        exclusiveMinimum: 0
        default: 0.008
        presets: {paper: 0.0005}
      warmup:
        description: The share of the steps, at the start, over which the learning rate rises to its highest.
        type: number
        minimum: 0
        maximum: 1
        default: 0.06
      weight_decay:
        description: How strongly AdamW shrinks the weights. With hidden molecules, the gene vectors and the first block instead get a decay that depends on the number of cells.
        type: number
        minimum: 0
        default: 0.1
        presets: {paper: 0.01}
      clip_norm:
        description: A gradient whose norm is larger than this is scaled down to it.
        type: number
        exclusiveMinimum: 0
        default: 1.0
      mask_share:
        description: In the paper's task, the share of each cell's genes that the model must guess. Of those, 80% are masked, 10% are replaced and 10% are left unchanged.
        type: number
        exclusiveMinimum: 0
        maximum: 0.9
        default: 0.15
      held_out:
        description: The share of the cells that is kept out of training to judge the model, up to 5,000 cells.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.1
      start:
        description: The starting weights for the paper's task. `informed` starts from how common the genes are, and which occur together. `random` is the paper's choice, and needs far more data.
        enum: [informed, random]
        default: informed
        presets: {paper: random}
      start_rank:
        description: How many axes of the genes' co-occurrence an informed start uses.
        type: integer
        minimum: 1
        default: 32
      mixed_precision:
        description: Whether to train in the short number format bfloat16, if the CPU or GPU has it. Its rounding makes the weights differ a little between machines and numbers of threads.
        type: boolean
        default: false
        presets: {paper: true}
      compile:
        description: Whether to use torch.compile and CUDA graphs on a GPU. If that machine has no C compiler, training says so and goes on without them.
        type: boolean
        default: true
  gate:
    type: object
    properties:
      min_gain:
        description: The run stops unless the model's held-out loss beats plain gene frequencies by two standard errors plus this margin, in nats. `null` lets any model through.
        type: [number, "null"]
        default: 0.0
  inference:
    type: object
    properties:
      mixed_precision:
        description: Whether to compute embeddings and attention in bfloat16, if the CPU or GPU has it. A model of hidden molecules, sums over cells and perturbations always use float32.
        type: boolean
        default: false
        presets: {paper: true}
  attention:
    type: object
    properties:
      edges_per_gene:
        description: How many of its strongest partners each gene keeps in a network, whatever the method. The default is the paper's.
        type: integer
        minimum: 1
        maximum: 50
        default: 5
      min_occurrences:
        description: A gene enters attention networks and perturbations only if it has a token in this many cells of every stage. For other networks it matters only if it is above `network.min_cells`.
        type: integer
        minimum: 1
        default: 1
  search:
    type: object
    properties:
      use_best:
        description: Whether to search for good settings first, and then train with the best ones in place of those in `model` and `training`.
        type: boolean
        default: false
      trials:
        description: The total number of combinations to try. If you raise it, the search carries on from the finished trials.
        type: integer
        minimum: 1
        default: 30
        presets: {small: 8}
      epochs:
        description: The number of epochs in each trial. A trial is stopped after any epoch that leaves it worse than the median trial.
        type: integer
        minimum: 1
        default: 3
      cells:
        description: The most cells that a trial uses.
        type: integer
        minimum: 10
        default: 30000
        presets: {small: 2000}
      space:
        type: object
        properties:
          width:
            description: The widths to try. Each must be a multiple of every number of heads.
            type: array
            items: {type: integer, minimum: 4}
            minItems: 1
            default: [96, 128, 192]
            presets: {small: [64, 96, 128], paper: [192, 384, 576]}
          layers:
            description: The numbers of blocks to try.
            type: array
            items: {type: integer, minimum: 2}
            minItems: 1
            default: [2]
            presets: {paper: [2, 3, 4]}
          heads:
            description: The numbers of heads to try.
            type: array
            items: {type: integer, minimum: 1}
            minItems: 1
            default: [1, 2, 4]
            presets: {paper: [3, 4, 6]}
          feed_forward_ratio:
            description: The sizes of the feed-forward layer to try, as multiples of the width.
            type: array
            items: {type: integer, minimum: 1}
            minItems: 1
            default: [2, 3, 4]
          dropout:
            description: The dropout rates to try.
            type: array
            items: {type: number, minimum: 0, exclusiveMaximum: 1}
            minItems: 1
            default: [0.0]
            presets: {paper: [0.0, 0.1]}
          batch_size:
            description: The batch sizes to try.
            type: array
            items: {type: integer, minimum: 1}
            minItems: 1
            default: [64, 128]
            presets: {paper: [32, 64, 128]}
          learning_rate:
            description: The lowest and highest learning rate to try. The range is searched on a log scale.
            type: array
            items: {type: number, exclusiveMinimum: 0}
            minItems: 2
            maxItems: 2
            default: [0.002, 0.02]
            presets: {paper: [0.0001, 0.003]}
          weight_decay:
            description: The lowest and highest weight decay to try. The range is searched on a log scale.
            type: array
            items: {type: number, exclusiveMinimum: 0}
            minItems: 2
            maxItems: 2
            default: [0.001, 0.1]
  perturbation:
    type: object
    properties:
      cells:
        description: How many cells of each stage are perturbed for Figures 5 and S5. They are spread over the embryos, and matched between stages in their number of tokens.
        type: integer
        minimum: 1
        default: 1000
        presets: {small: 150}
      repeats:
        description: The most times that one cell is perturbed by one scheme, with one number of genes.
        type: integer
        minimum: 1
        default: 5
        presets: {small: 2}
      random_sizes:
        description: The numbers of random genes to mask together. Single genes are always tried too.
        type: array
        items: {type: integer, minimum: 2}
        uniqueItems: true
        default: [2, 5, 10, 20, 50]
        presets: {small: [2, 5, 10, 20]}
      focus_stage:
        description: The stage at which you expect the waist of the hourglass, which the paper calls phylotypic. Its enriched genes are the ones that are masked. If unset, it is the middle stage.
        type: [string, "null"]
      enriched_genes:
        description: How many of the focus stage's most enriched transcription factors may be masked, and how many of its most enriched genes of any kind.
        type: integer
        minimum: 1
        default: 50
      hits:
        description: The numbers of enriched genes to mask together. Only cells that hold at least the largest number are used.
        type: array
        items: {type: integer, minimum: 1}
        uniqueItems: true
        minItems: 1
        default: [1, 2, 3]
      hubs:
        description: How many hubs of each stage are masked with their neighbours. They are the genes with most edges, among those that have a token in every stage.
        type: integer
        minimum: 1
        default: 20
      neighbourhood_sizes:
        description: The numbers of genes in a hub's neighbourhood, counting the hub itself. The defaults are the paper's.
        type: array
        items: {type: integer, minimum: 2}
        uniqueItems: true
        minItems: 1
        default: [10, 16]
      degree_tolerance:
        description: A hub's trial counts only if the mean number of edges of its control genes is within this factor of its own.
        type: number
        minimum: 1
        default: 1.25
  knockout:
    description: The genes that you want to knock out, each on its own. See docs/knockouts.md.
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  mask:
    type: object
    properties:
      genes:
        description: The genes that you want to knock out all together. Each stage gets a table of the other genes that change most.
        type: array
        items: {type: string}
        uniqueItems: true
        default: []
      cells:
        description: The most cells of a stage from which a gene is removed, both for `mask.genes` and for `knockout`.
        type: integer
        minimum: 1
        default: 2000
        presets: {small: 500}
      min_cells:
        description: A gene is removed, or its change is reported, only where at least this many cells hold it.
        type: integer
        minimum: 1
        default: 10
