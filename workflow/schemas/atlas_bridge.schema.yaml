$schema: https://json-schema.org/draft/2020-12/schema
description: Collective modes in the model's latent space.
properties:
  bridge:
    description: Which domains vary together from embryo to embryo. A unit is one domain of one embryo.
    type: object
    properties:
      fewest_cells:
        description: A unit with fewer cells is missing.
        type: integer
        minimum: 2
        default: 10
      pcs:
        description: The most PCs to keep of those above the null. A pair of domains needs 3 embryos for each, 2 more, and one for each time point.
        type: integer
        minimum: 1
        maximum: 8
        default: 3
      shuffles:
        description: Permutations behind the number of PCs, and behind each of the paper's shuffle tests.
        type: integer
        minimum: 20
        default: 100
      replicates:
        description: Datasets in the batch-only bootstrap, and in the calibrated test for collective variation.
        type: integer
        minimum: 19
        default: 999
        presets: {small: 199}
      alpha:
        description: The chance that a batch effect alone gets any pair reported.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.05
      draws:
        description: Bootstrap draws of the embryos, each of which the sparse search fits.
        type: integer
        minimum: 5
        default: 100
        presets: {small: 20}
      penalties:
        description: The number of L1 penalties that each draw is fitted with.
        type: integer
        minimum: 1
        default: 10
      eta:
        description: The model takes embryo-wide terms and those of reported pairs until it explains more than this share of the covariances.
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.9
      largest_model:
        description: The most terms that the model may take.
        type: integer
        minimum: 1
        default: 40
      modes:
        description: The leading modes to describe and draw.
        type: integer
        minimum: 1
        maximum: 5
        default: 3
