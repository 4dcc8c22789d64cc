$schema: https://json-schema.org/draft/2020-12/schema
description: Collective modes in the model's latent space.
properties:
  bridge:
    description: The analysis of which domains vary together from embryo to embryo. It averages the cells of one domain of one embryo into a unit.
    type: object
    properties:
      fewest_cells:
        description: A unit with fewer cells than this counts as missing.
        type: integer
        minimum: 2
        default: 10
      pcs:
        description: The most principal components (PCs) to keep, of those that stand above noise. Testing a pair of domains takes 3 embryos for each PC, one for each time point, and 2 more.
        type: integer
        minimum: 1
        maximum: 8
        default: 3
      shuffles:
        description: The number of permutations used to choose the number of PCs, and in each of the paper's shuffle tests.
        type: integer
        minimum: 20
        default: 100
      replicates:
        description: The number of datasets that are simulated with only a batch effect, to test the pairs of domains. As many are simulated to test for collective variation.
        type: integer
        minimum: 19
        default: 999
        presets: {small: 199}
      alpha:
        description: The accepted chance that a batch effect alone gets any pair of domains reported.
        type: number
        exclusiveMinimum: 0
        maximum: 0.5
        default: 0.05
      draws:
        description: How many times the embryos are resampled to rank the interactions between domains.
        type: integer
        minimum: 5
        default: 100
        presets: {small: 20}
      penalties:
        description: How many strengths of the L1 penalty, which pushes interactions to zero, each of those resamples is fitted with.
        type: integer
        minimum: 1
        default: 10
      eta:
        description: Interactions are added to the model until it explains more than this share of the covariances. It takes only embryo-wide ones, and those of reported pairs.
        type: number
        exclusiveMinimum: 0
        exclusiveMaximum: 1
        default: 0.9
      largest_model:
        description: The most interactions that the model may have.
        type: integer
        minimum: 1
        default: 40
      modes:
        description: How many of the leading modes to describe and draw.
        type: integer
        minimum: 1
        maximum: 5
        default: 3
