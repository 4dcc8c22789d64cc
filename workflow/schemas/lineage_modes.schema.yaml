$schema: https://json-schema.org/draft/2020-12/schema
description: Collective variation, its models and its modes.
properties:
  components:
    description: The principal components (PCs) of the expression that is left once known variation is removed.
    type: object
    properties:
      permutations:
        description: The number of permuted datasets that show how large a PC can be by chance. Up to ten times as many are used if a PC is close to that limit.
        type: integer
        minimum: 20
        default: 40
        presets: {small: 20}
      most:
        description: The most PCs to keep, of those that stand above noise. The time to fit the models grows with the square of this number, or faster.
        type: integer
        minimum: 1
        maximum: 12
        default: 6
        presets: {small: 5}
      count:
        description: A fixed number of PCs to keep, in place of those that stand above noise. It is lowered if there are too few embryos.
        type: [integer, "null"]
        minimum: 1
        maximum: 12
      remove_common_shift:
        description: Removes the shift that all maternal genes of a cell share, which zygotic genes cause by taking a larger or smaller share of its reads. The paper's procedure is `false`.
        type: boolean
        default: true
  shuffles:
    description: The tests of whether the cells of an embryo vary together.
    type: object
    properties:
      count:
        description: The number of shuffles in each of the paper's two tests, within and across embryos. The default is the paper's.
        type: integer
        minimum: 19
        default: 100
      replicates:
        description: The number of datasets with no interactions that are simulated for the calibrated test. Up to ten times as many are used if p is close to `alpha`.
        type: integer
        minimum: 19
        default: 999
        presets: {small: 199}
      alpha:
        description: A stage has collective signal if the calibrated test across embryos gives a p of at most this. A left-right mode needs a p of at most half of it.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.05
  covariances:
    description: The covariances between cell types.
    type: object
    properties:
      draws:
        description: How many times the embryos are resampled, with their expression redrawn within its error bars. The sparse search fits each of these draws. The default is the paper's.
        type: integer
        minimum: 5
        default: 100
        presets: {small: 20}
  sparse:
    description: The sparse search, which looks for a few interactions (terms) that explain the covariances.
    type: object
    properties:
      penalties:
        description: How many strengths of the L1 penalty, which pushes terms to zero, each draw is fitted with.
        type: integer
        minimum: 1
        default: 10
      terms_at_weakest:
        description: The weakest penalty is chosen to keep about this many terms, or a quarter of the candidates if that is fewer.
        type: integer
        minimum: 1
        default: 120
        presets: {small: 50}
      draws_per_batch:
        description: The number of draws that one job fits. It changes no result.
        type: integer
        minimum: 1
        default: 25
      draws_again:
        description: The number of draws in the check of self-consistency, which repeats the search on data simulated from the fitted model.
        type: integer
        minimum: 5
        default: 20
        presets: {small: 10}
      twin_cosine:
        description: Two terms are treated as one if their effects on the covariances are so alike that their cosine is above this.
        type: number
        minimum: 0.9
        exclusiveMaximum: 1
        default: 0.99
      eta:
        description: The top terms are added to the model until it explains more than this share of the covariances. The default is the paper's.
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.9
      largest_model:
        description: The most terms that the model may have.
        type: integer
        minimum: 1
        default: 40
        presets: {small: 25}
  modes:
    description: The collective modes, which are patterns over the whole embryo along which embryos differ.
    type: object
    properties:
      count:
        description: How many of the leading modes to describe and draw. The default is the paper's.
        type: integer
        minimum: 1
        maximum: 8
        default: 3
      stage:
        description: The stage that Figures 5 and 7 show. If unset, it is the one with most embryos, among those that have positions and collective signal.
        type: [integer, "null"]
        minimum: 1
