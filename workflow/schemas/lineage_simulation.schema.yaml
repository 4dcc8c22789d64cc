$schema: https://json-schema.org/draft/2020-12/schema
description: Simulated ascidian embryos.
properties:
  simulate:
    description: Simulates the embryos in place of `counts` and `cells`. `{}` takes every default.
    type: [object, "null"]
    default: null
    properties:
      embryos:
        description: The number of embryos at each stage (from 8 cells on, the paper's).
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
        description: How many of them are silent in the egg and turn on by 64 cells.
        type: integer
        minimum: 40
        default: 240
      reads_per_gene:
        description: A cell's mean reads for each gene (the paper's).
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
        description: Scales the differences between cell types. At 1 a marker is 150-fold up; at 0 there are no types.
        type: number
        minimum: 0
        default: 1
      staging:
        description: The SD that an embryo's staging time gives a zygotic gene's log expression.
        type: number
        minimum: 0
        default: 0.5
      coupling:
        description: Scales the interactions between cells. At 0 there are none.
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
        description: The terms behind that mode, which join a whole `side`, or only `contacts`, in a way that the fit is not handed.
        enum: [side, contacts]
        default: side
      variance_ratio:
        description: The variance of the most variable cell type over that of the least.
        type: number
        minimum: 1
        default: 1.5
      varying_stages:
        description: The stages whose cells have hidden programmes. Those at 32 and 64 cells interact.
        type: array
        items: {enum: [8, 16, 32, 64]}
        default: [32, 64]
