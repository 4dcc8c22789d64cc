$schema: https://json-schema.org/draft/2020-12/schema
description: A lineage dataset's counts or reads, and its cells.
properties:
  counts:
    description: Raw counts, as a path or URL of a CSV or TSV table, an h5ad, or a 10x folder or h5.
    type: [string, "null"]
  cells:
    description: A sheet with the columns cell, embryo and stage, and optionally mother, fastq_1 and fastq_2.
    type: [string, "null"]
  sides:
    description: 2 for whole embryos, and 1 if only one side of each was sequenced.
    enum: [1, 2]
    default: 2
  layer:
    description: Where an h5ad holds its raw counts, which is `X`, `raw` or a layer's name.
    type: string
    default: X
  gene_names:
    description: The column of `var` with the gene names that the markers use. Without it, the index.
    type: [string, "null"]
  spike_ins:
    description: Genes whose names start with this regular expression are left out of the counts.
    type: [string, "null"]
    default: ERCC[-_.]\d{5}
  round_counts:
    description: Rounds a quantifier's estimated counts. Without it, fractions are refused as normalised data.
    type: boolean
    default: false
  cells_in:
    description: Where a table of counts has its cells. `auto` looks for the sheet's names.
    enum: [auto, rows, columns]
    default: auto
  only_listed_cells:
    description: Leaves out the cells that the sheet does not list. Without it, they are an error.
    type: boolean
    default: false
  columns:
    type: object
    properties:
      cell:
        description: The sheet's column of cell names.
        type: string
        default: cell
      embryo:
        description: The column that names each cell's embryo.
        type: string
        default: embryo
      stage:
        description: The column of stages, each the number of cells in a whole embryo.
        type: string
        default: stage
      mother:
        description: The column that names each embryo's mother. Without it, `mother` if there is one.
        type: [string, "null"]
