$schema: https://json-schema.org/draft/2020-12/schema
description: What the embryos at hand can show, and how many it would take.
properties:
  held_out:
    description: Leaves embryos out, for the held-out scores and for the intervals of the modes and claims.
    type: object
    properties:
      folds:
        description: The groups of embryos that are left out in turn. With fewer embryos, each is a group.
        type: integer
        minimum: 4
        default: 10
        presets: {small: 5}
      draws:
        description: The covariance draws that the sparse search fits in each fold.
        type: integer
        minimum: 2
        default: 3
  power:
    description: The simulations behind `figures/power_stage<N>.pdf`, which is built only on request.
    type: object
    properties:
      embryos:
        description: The numbers of embryos to try.
        type: array
        items: {type: integer, minimum: 4, maximum: 10000}
        minItems: 1
        uniqueItems: true
        default: [4, 8, 14, 25, 50, 100]
        presets:
          small: [4, 14, 50]
      datasets:
        description: The datasets that are simulated and tested for each number of embryos.
        type: integer
        minimum: 1
        default: 100
        presets: {small: 20}
      searches:
        description: The datasets that go through the sparse search for each number of embryos.
        type: integer
        minimum: 1
        default: 5
        presets: {small: 2}
      draws:
        description: The covariance draws that each search fits.
        type: integer
        minimum: 2
        default: 20
        presets: {small: 5}
      model:
        description: A table of interactions to simulate in place of the fitted ones (stage, family, cell_a, cell_b, pc_a, pc_b, partial_correlation).
        type: [string, "null"]
      variances:
        description: The variance of each PC in a lone cell of `model`. By default they are equal, and as many as its terms name.
        type: [array, "null"]
        items: {type: number, exclusiveMinimum: 0}
        minItems: 1
        maxItems: 12
