$schema: https://json-schema.org/draft/2020-12/schema
description: What the embryos at hand can show, and how many it would take.
properties:
  held_out:
    description: How embryos are left out of a fit, to score it on them and to get the intervals of the modes and claims.
    type: object
    properties:
      folds:
        description: The number of groups of embryos that are left out in turn. If there are fewer embryos than this, each is a group of its own.
        type: integer
        minimum: 4
        default: 10
        presets: {small: 5}
      draws:
        description: The number of draws that the sparse search fits each time a group is left out.
        type: integer
        minimum: 2
        default: 3
  power:
    description: The simulations that say how many embryos you need. They run only if you ask for `figures/power_stage<N>.pdf`.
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
        description: How many datasets are simulated and tested for each number of embryos.
        type: integer
        minimum: 1
        default: 100
        presets: {small: 20}
      searches:
        description: How many datasets go through the sparse search for each number of embryos.
        type: integer
        minimum: 1
        default: 5
        presets: {small: 2}
      draws:
        description: The number of draws that each of those searches fits.
        type: integer
        minimum: 2
        default: 20
        presets: {small: 5}
      model:
        description: A table of interactions to simulate in place of the fitted ones, with the columns stage, family, cell_a, cell_b, pc_a, pc_b and partial_correlation.
        type: [string, "null"]
      variances:
        description: With `power.model`, the variance of each PC in a cell that interacts with no other. If unset, the variances are equal, and there are as many PCs as the table names.
        type: [array, "null"]
        items: {type: number, exclusiveMinimum: 0}
        minItems: 1
        maxItems: 12
