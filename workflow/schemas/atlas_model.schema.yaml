$schema: https://json-schema.org/draft/2020-12/schema
description: Zebraformer, and what is asked of it.
properties:
  pretrained:
    description: A trained `model/` folder to use in place of training. Its vocabulary and length then make the tokens.
    type: [string, "null"]
  model_threads:
    description: The most CPU threads for each job that runs the model. A small model gains little from more than one.
    type: integer
    minimum: 1
    default: 8
    presets: {small: 1}
  tokens:
    type: object
    properties:
      max_tokens:
        description: The most genes that the model sees of a cell. It keeps the most informative, or under the paper's task the highest in rank.
        type: integer
        minimum: 8
        maximum: 8192
        default: 1024
        presets: {small: 512, paper: 512}
  model:
    type: object
    properties:
      width:
        description: Size of an embedding, a multiple of `heads`.
        type: integer
        minimum: 4
        default: 128
        presets: {small: 96, paper: 384}
      layers:
        description: Transformer blocks (the paper's). Embeddings come from the last but one.
        type: integer
        minimum: 2
        default: 2
      heads:
        description: Attention heads per block.
        type: integer
        minimum: 1
        default: 2
        presets: {paper: 3}
      feed_forward:
        description: Size of a block's feed-forward layer.
        type: integer
        minimum: 4
        default: 128
        presets: {small: 64, paper: 1152}
      dropout:
        description: Dropout of hidden states, in training on masked tokens. `paper` has BERT's default.
        type: number
        minimum: 0
        exclusiveMaximum: 1
        default: 0.0
        presets: {paper: 0.1}
      attention_dropout:
        description: Dropout of attention weights, in training on masked tokens. Any at all makes training on a CPU much slower.
        type: number
        minimum: 0
        exclusiveMaximum: 1
        default: 0.0
  training:
    type: object
    properties:
      task:
        description: "`hidden_molecules` predicts half of a cell's molecules from the embedding of the other half. `masked_tokens` is the paper's task, on genes in order of rank."
        enum: [hidden_molecules, masked_tokens]
        default: hidden_molecules
        presets: {paper: masked_tokens}
      epochs:
        description: A fixed number of passes over the training cells. Without it, the length of training follows the data, and ends once the held-out loss stops falling.
        type: [integer, "null"]
        minimum: 1
        default: null
        presets: {paper: 10}
      effort:
        description: Without `epochs`, training sees at most this many cells times the square root of their number.
        type: number
        exclusiveMinimum: 0
        default: 3800
        presets: {small: 1500}
      batch_size:
        description: Cells per step.
        type: integer
        minimum: 1
        default: 128
        presets: {paper: 32}
      learning_rate:
        description: AdamW's peak rate, which falls in a line to zero by the end.
        type: number
        exclusiveMinimum: 0
        default: 0.008
        presets: {paper: 0.0005}
      warmup:
        description: Share of the steps over which the rate rises to its peak.
        type: number
        minimum: 0
        maximum: 1
        default: 0.06
      weight_decay:
        description: AdamW's decay. Under hidden molecules, that of the gene vectors and the first block follows the number of cells.
        type: number
        minimum: 0
        default: 0.1
        presets: {paper: 0.01}
      clip_norm:
        description: The gradient is scaled down to at most this norm.
        type: number
        exclusiveMinimum: 0
        default: 1.0
      mask_share:
        description: Share of each cell's tokens to predict. Of them, 80% are masked, 10% replaced and 10% left.
        type: number
        exclusiveMinimum: 0
        maximum: 0.9
        default: 0.15
      held_out:
        description: Share of the cells kept from training to judge the model, up to 5,000 cells.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.1
      start:
        description: "For masked tokens, `informed` starts from gene frequencies and co-occurrence. `random` is the paper's, and needs far more data."
        enum: [informed, random]
        default: informed
        presets: {paper: random}
      start_rank:
        description: The axes in an informed start.
        type: integer
        minimum: 1
        default: 32
      mixed_precision:
        description: Train in bfloat16 where the CPU or GPU has it. Its rounding makes the weights differ a little between machines and thread counts.
        type: boolean
        default: false
        presets: {paper: true}
      compile:
        description: On a GPU, use torch.compile and CUDA graphs. Without a C compiler on that machine, training says so and goes on uncompiled.
        type: boolean
        default: true
  gate:
    type: object
    properties:
      min_gain:
        description: Nats by which held-out loss must beat gene frequencies, beyond two standard errors. `null` lets any model through.
        type: [number, "null"]
        default: 0.0
  inference:
    type: object
    properties:
      mixed_precision:
        description: Compute embeddings and attention in bfloat16 where the CPU or GPU has it. Sums over cells and perturbations are always float32.
        type: boolean
        default: false
        presets: {paper: true}
  attention:
    type: object
    properties:
      edges_per_gene:
        description: The strongest outgoing edges kept per gene (the paper's).
        type: integer
        minimum: 1
        maximum: 50
        default: 5
      min_occurrences:
        description: Networks and perturbations use the genes that have a token in this many cells of every stage.
        type: integer
        minimum: 1
        default: 1
  search:
    type: object
    properties:
      use_best:
        description: Run the search first, and train with its best trial's values in place of those in `model` and `training`.
        type: boolean
        default: false
      trials:
        description: Trials in all. Raising it carries on from the finished ones.
        type: integer
        minimum: 1
        default: 30
        presets: {small: 8}
      epochs:
        description: Epochs per trial. A trial is pruned after any epoch that leaves it worse than the median.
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
            description: Widths to try, each a multiple of every number of heads.
            type: array
            items: {type: integer, minimum: 4}
            minItems: 1
            default: [96, 128, 192]
            presets: {small: [64, 96, 128], paper: [192, 384, 576]}
          layers:
            description: Numbers of blocks to try.
            type: array
            items: {type: integer, minimum: 2}
            minItems: 1
            default: [2]
            presets: {paper: [2, 3, 4]}
          heads:
            description: Numbers of heads to try.
            type: array
            items: {type: integer, minimum: 1}
            minItems: 1
            default: [1, 2, 4]
            presets: {paper: [3, 4, 6]}
          feed_forward_ratio:
            description: Sizes of the feed-forward layer to try, as multiples of the width.
            type: array
            items: {type: integer, minimum: 1}
            minItems: 1
            default: [2, 3, 4]
          dropout:
            description: Dropout rates to try.
            type: array
            items: {type: number, minimum: 0, exclusiveMaximum: 1}
            minItems: 1
            default: [0.0]
            presets: {paper: [0.0, 0.1]}
          batch_size:
            description: Batch sizes to try.
            type: array
            items: {type: integer, minimum: 1}
            minItems: 1
            default: [64, 128]
            presets: {paper: [32, 64, 128]}
          learning_rate:
            description: The lowest and highest rate, searched on a log scale.
            type: array
            items: {type: number, exclusiveMinimum: 0}
            minItems: 2
            maxItems: 2
            default: [0.002, 0.02]
            presets: {paper: [0.0001, 0.003]}
          weight_decay:
            description: The lowest and highest decay, searched on a log scale.
            type: array
            items: {type: number, exclusiveMinimum: 0}
            minItems: 2
            maxItems: 2
            default: [0.001, 0.1]
  perturbation:
    type: object
    properties:
      cells:
        description: Cells per stage, matched between stages in their number of tokens and spread over embryos.
        type: integer
        minimum: 1
        default: 1000
        presets: {small: 150}
      repeats:
        description: The most perturbations of one kind and size in one cell.
        type: integer
        minimum: 1
        default: 5
        presets: {small: 2}
      random_sizes:
        description: Numbers of random genes to mask together, besides single genes.
        type: array
        items: {type: integer, minimum: 2}
        uniqueItems: true
        default: [2, 5, 10, 20, 50]
        presets: {small: [2, 5, 10, 20]}
      focus_stage:
        description: The stage whose enriched genes are masked, the phylotypic one in the paper. Without it, the middle stage.
        type: [string, "null"]
      enriched_genes:
        description: How many of the focus stage's most enriched transcription factors, and genes of any kind, are targets.
        type: integer
        minimum: 1
        default: 50
      hits:
        description: Numbers of enriched genes to mask together, in the cells that hold at least the largest number.
        type: array
        items: {type: integer, minimum: 1}
        uniqueItems: true
        minItems: 1
        default: [1, 2, 3]
      hubs:
        description: Genes of highest degree per stage, of those with a token in every stage, whose neighbourhoods are masked.
        type: integer
        minimum: 1
        default: 20
      neighbourhood_sizes:
        description: Genes in a neighbourhood, the hub included (the paper's).
        type: array
        items: {type: integer, minimum: 2}
        uniqueItems: true
        minItems: 1
        default: [10, 16]
      degree_tolerance:
        description: A hub trial counts only if its control's mean degree is within this factor of its own.
        type: number
        minimum: 1
        default: 1.25
  knockout:
    description: Your own genes to knock out, each on its own. See docs/knockouts.md.
    type: array
    items: {type: string}
    uniqueItems: true
    default: []
  mask:
    type: object
    properties:
      genes:
        description: Your own genes to knock out together. Each stage gets a table of the genes that change most.
        type: array
        items: {type: string}
        uniqueItems: true
        default: []
      cells:
        description: The most cells of a stage from which these genes, or one of `knockout`, are removed.
        type: integer
        minimum: 1
        default: 2000
        presets: {small: 500}
      min_cells:
        description: A gene is removed, or its change reported, only where this many cells hold it.
        type: integer
        minimum: 1
        default: 10
