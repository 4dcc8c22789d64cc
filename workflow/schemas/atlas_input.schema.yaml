$schema: https://json-schema.org/draft/2020-12/schema
description: An atlas's files, and its quality control.
properties:
  counts:
    description: The path or URL of the raw counts. They may be an h5ad, loom or zarr, a 10x folder or h5, or a CSV, TSV or xlsx table.
    type: [string, object, "null"]
    default: null
    required: [url]
    additionalProperties: false
    properties: &remote
      url: &url
        description: The address of the file. Use this form if you also want to give a `name` or a `checksum`.
        type: string
        pattern: ^https?://
      name: &name
        description: The name under which to save the file, if its address does not end in one. A `.zip` is unpacked.
        type: string
      checksum: &checksum
        description: The checksum that the file must have, written as `md5:...` or `sha256:...`.
        type: string
        pattern: ^(md5:[0-9a-fA-F]{32}|sha256:[0-9a-fA-F]{64})$
      listing:
        description: The address of the Figshare article that lists the file's checksum.
        type: string
  cells:
    description: A sheet with a row for each cell, and the columns that `columns` names. It is not needed if an h5ad has those columns in `obs`.
    type: [string, "null"]
  layer:
    description: Where an h5ad, loom or zarr holds its raw counts. It is `X`, `raw` or a layer's name.
    type: string
    default: X
  genome:
    description: The genome to read from a 10x h5 file that holds several.
    type: [string, "null"]
  gene_names:
    description: The column of `var` that holds the genes' names, spelled as in your gene sets. If unset, the index is used.
    type: [string, "null"]
  spike_ins:
    description: Genes whose names start with this regular expression are left out of the counts.
    type: [string, "null"]
    default: ERCC[-_.]\d{5}
  round_counts:
    description: Set this if the counts are a quantifier's estimates, to round them. Otherwise fractions are taken for normalised data, and refused.
    type: boolean
    default: false
  cells_in:
    description: Whether a table of counts has its cells in `rows` or in `columns`. `auto` finds out by looking for the names in the sheet of cells.
    enum: [auto, rows, columns]
    default: auto
  only_listed_cells:
    description: Set this to leave out the cells that the sheet does not list. Otherwise they stop the run.
    type: boolean
    default: false
  columns:
    type: object
    properties:
      cell:
        description: The sheet's column of cell names.
        type: string
        default: cell
      time:
        description: The column of time points.
        type: string
        default: time
      embryo:
        description: The column that names each cell's embryo or replicate, or a list of columns that do so together. If unset, a column named `embryo` is used if there is one. Without embryos, no claim gets an interval.
        type: [string, array, "null"]
        items: {type: string}
        uniqueItems: true
      domain:
        description: The column of anatomical domains. Without it, the analyses by domain are left out.
        type: [string, "null"]
      cell_type:
        description: The column of cell types. Without it, the analyses by cell type are left out.
        type: [string, "null"]
      batch:
        description: The column of technical batches. The default model and network then keep each batch's effect on the genes out of their results.
        type: [string, "null"]
  cell_type_files:
    description: Further h5ad files, zipped or not, that hold the column `columns.cell_type`. They are joined to the atlas by the cells' names.
    type: array
    items:
      description: A file is a path, a URL or `{url, name, checksum, listing}`.
      type: [string, object]
      required: [url]
      additionalProperties: false
      properties: *remote
    default: []
  stages:
    description: Your stages, each with its list of time points. Write both from first to last. Without stages, there are no networks, modules or perturbations.
    type: object
    propertyNames:
      description: A stage's name may hold letters, digits, spaces, `_`, `.`, `+` and `-`.
      pattern: ^\w[\w .+-]*$
    additionalProperties:
      description: A stage is a list of time points, such as [10hpf, 12hpf].
      type: array
      items: {type: [string, number]}
      minItems: 1
    default: {}
  gene_sets:
    description: A GMT file of gene sets, or several libraries, each under a name of your choice. A library is a GMT file, or the Gene Ontology as `{annotations, ontology}`. Without gene sets, there is no enrichment analysis.
    type: [string, object, "null"]
    propertyNames:
      description: A library's name may hold letters, digits, `_`, `.` and `-`, and is not `url` or `annotations`.
      pattern: ^(?!(url|annotations)$)\w[\w.-]*$
    additionalProperties:
      description: A library is a GMT file's path or URL, `{url, name, checksum}`, or `{annotations, ontology}`.
      type: [string, object]
      anyOf: [{required: [url]}, {required: [annotations, ontology]}]
      additionalProperties: false
      properties:
        url: *url
        name: *name
        checksum: *checksum
        annotations: &annotations
          description: The species' GO annotations, as a GAF file.
          type: string
        ontology: &ontology
          description: The Gene Ontology, as an OBO file.
          type: string
  transcription_factors:
    description: A file with one transcription factor on each line, or the Gene Ontology as `{annotations, ontology}`. Without it, modules list no factors, and the perturbation of factors is left out.
    type: [string, object, "null"]
    default: null
    required: [annotations, ontology]
    properties:
      annotations: *annotations
      ontology: *ontology
      term:
        description: The GO term whose genes are transcription factors.
        type: string
        default: GO:0003700
  qc:
    type: object
    properties:
      min_genes:
        description: A cell is kept only if this many genes are detected in it. The default is the paper's.
        type: integer
        minimum: 1
        default: 100
      min_cells:
        description: A gene is kept only if it is detected in this many of the kept cells. The default is the paper's.
        type: integer
        minimum: 1
        default: 3
      mitochondrial:
        description: Which genes are mitochondrial. Give a true-or-false column of `var`, a regular expression for the start of their names, or a list. If unset, the column `mt` is used, or else the names that start with `mt-`.
        type: [string, array, "null"]
        items: {type: string}
      max_mitochondrial_percent:
        description: A cell is removed if a higher percentage of its counts is mitochondrial. If unset, it is 15, provided that there are such genes. The paper gives no value.
        type: [number, "null"]
        exclusiveMinimum: 0
        maximum: 100
      noncoding:
        description: Which genes are non-coding, given in the same way as `mitochondrial`. If unset, the column `nc` is used.
        type: [string, array, "null"]
        items: {type: string}
      max_noncoding_percent:
        description: A cell is removed if a higher percentage of its counts is non-coding. If unset, it is 15, provided that there are such genes. The paper gives no value.
        type: [number, "null"]
        exclusiveMinimum: 0
        maximum: 100
  published:
    type: object
    properties:
      cells:
        description: The number of cells that a paper reports after quality control. It is only printed beside the run's own number.
        type: [integer, "null"]
        minimum: 1
      genes:
        description: The number of genes that the paper reports, which is printed likewise.
        type: [integer, "null"]
        minimum: 1
  download:
    type: object
    properties:
      folder:
        description: The folder in which downloads are kept. Several datasets and runs may share it.
        type: string
        default: resources/downloads
      attempts:
        description: How many times a download is tried.
        type: integer
        minimum: 1
        maximum: 100
        default: 7
      wait_s:
        description: The seconds to wait before the second attempt. The wait then doubles each time, up to ten minutes.
        type: number
        minimum: 0
        default: 2
      timeout_s:
        description: An attempt fails if the server sends nothing for this many seconds.
        type: number
        exclusiveMinimum: 0
        default: 120
