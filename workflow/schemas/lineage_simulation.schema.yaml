$schema: https://json-schema.org/draft/2020-12/schema
description: Simulated ascidian embryos.
properties:
  simulate:
    description: Set this to simulate the embryos, in place of reading `counts` and `cells`. `{}` takes every default.
    type: [object, "null"]
    default: null
    properties:
      embryos:
        description: The number of embryos at each stage. From 8 cells on, the defaults are the paper's.
        type: object
        minProperties: 1
        propertyNames: {enum: ["4", "8", "16", "32", "64"]}
        additionalProperties: {type: integer, minimum: 1, maximum: 1000}
        default: {"4": 8, "8": 8, "16": 11, "32": 14, "64": 8}
        presets:
          small: {"4": 4, "16": 8, "32": 14}
      genes:
        description: The number of genes.
        type: integer
        minimum: 100
        maximum: 100000
        default: 15000
        presets: {small: 2000}
      zygotic_genes:
        description: How many of the genes are silent in the egg, and turn on by 64 cells.
        type: integer
        minimum: 40
        default: 240
      reads_per_gene:
        description: The mean number of reads for each gene in a cell. The default is the paper's.
        type: number
        exclusiveMinimum: 0
        default: 300
      mothers:
        description: The number of mothers, each with her own deposit of transcripts.
        type: integer
        minimum: 1
        default: 3
      missing:
        description: The chance that a cell is lost.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.03
      noise:
        description: The SD of each gene's own noise, in natural log units.
        type: number
        minimum: 0
        default: 0.25
      type_strength:
        description: How much the cell types differ. At 1 a marker is 150 times higher in its type, and at 0 there are no types.
        type: number
        minimum: 0
        default: 1
      staging:
        description: How much embryos differ in how far they have developed, as the SD that this adds to a zygotic gene's log expression.
        type: number
        minimum: 0
        default: 0.5
      coupling:
        description: The strength of the interactions between cells. At 0 there are none.
        type: number
        minimum: 0
        default: 1
      left_right:
        description: The share of the variance in a planted left-right mode, which takes the first mode's place. At 0 there is none.
        type: number
        minimum: 0
        maximum: 0.8
        default: 0
      left_right_by:
        description: The interactions that produce that mode. With `side` they join all the cells of a side. With `contacts` they join only single contacts, which is a form that the fit is not given in advance.
        enum: [side, contacts]
        default: side
      variance_ratio:
        description: The variance of the most variable cell type, divided by that of the least variable.
        type: number
        minimum: 1
        default: 1.5
      varying_stages:
        description: The stages at which cells vary along hidden programmes of genes. Only the cells at 32 and 64 cells interact.
        type: array
        items: {enum: [8, 16, 32, 64]}
        default: [32, 64]
