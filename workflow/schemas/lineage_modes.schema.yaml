$schema: https://json-schema.org/draft/2020-12/schema
description: Collective variation, its models and its modes.
properties:
  components:
    description: The principal components of what is left once known variation is removed.
    type: object
    properties:
      permutations:
        description: Permutations behind the null for the largest singular value. Up to ten times as many are drawn while a PC is near it.
        type: integer
        minimum: 20
        default: 40
        presets: {small: 20}
      most:
        description: The most PCs to keep of those above the null. The models' cost grows with its square or faster.
        type: integer
        minimum: 1
        maximum: 12
        default: 6
        presets: {small: 5}
      count:
        description: A fixed number of PCs, in place of the number above the null. Few embryos may still lower it.
        type: [integer, "null"]
        minimum: 1
        maximum: 12
      remove_common_shift:
        description: Removes the shift that all maternal genes of a cell share, which zygotic genes cause by taking a larger or smaller share of its reads. The paper's procedure is `false`.
        type: boolean
        default: true
  shuffles:
    description: The tests for collective variation.
    type: object
    properties:
      count:
        description: Shuffles within, and across, embryos (the paper's).
        type: integer
        minimum: 19
        default: 100
      replicates:
        description: Datasets simulated with no interactions, for the calibrated test. Up to ten times as many are drawn while p is near `alpha`.
        type: integer
        minimum: 19
        default: 999
        presets: {small: 199}
      alpha:
        description: A stage has collective signal if the calibrated test across embryos gives at most this p. A left-right mode needs half of it.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.05
  covariances:
    description: The covariances between cell types.
    type: object
    properties:
      draws:
        description: Draws of embryos and of the posterior, each of which the sparse search fits (the paper's).
        type: integer
        minimum: 5
        default: 100
        presets: {small: 20}
  sparse:
    description: The search for a small set of interactions.
    type: object
    properties:
      penalties:
        description: The number of L1 penalties that each draw is fitted with.
        type: integer
        minimum: 1
        default: 10
      terms_at_weakest:
        description: The weakest penalty keeps about this many terms, or a quarter of the candidates if that is fewer.
        type: integer
        minimum: 1
        default: 120
        presets: {small: 50}
      draws_per_batch:
        description: The draws that one job fits. It changes no result.
        type: integer
        minimum: 1
        default: 25
      draws_again:
        description: The draws of the second search, on data simulated from the first one's model.
        type: integer
        minimum: 5
        default: 20
        presets: {small: 10}
      twin_cosine:
        description: Terms whose effects on the covariances have a higher cosine count as one.
        type: number
        minimum: 0.9
        exclusiveMaximum: 1
        default: 0.99
      eta:
        description: The model takes top terms until it explains more than this share of the covariances (the paper's).
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.9
      largest_model:
        description: The most terms that the model may take.
        type: integer
        minimum: 1
        default: 40
        presets: {small: 25}
  modes:
    description: The collective modes, from a likelihood that sums over each cell's unknown place.
    type: object
    properties:
      count:
        description: The leading modes to describe and draw (the paper's).
        type: integer
        minimum: 1
        maximum: 8
        default: 3
      stage:
        description: The stage of Figures 5 and 7. By default, of those with positions and signal, the one with the most embryos.
        type: [integer, "null"]
        minimum: 1
