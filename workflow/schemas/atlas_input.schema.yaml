$schema: https://json-schema.org/draft/2020-12/schema
description: An atlas's files, and its quality control.
properties:
  counts:
    description: Raw counts, as a path or URL. They may be an h5ad, loom or zarr, a 10x folder or h5, or a CSV, TSV or xlsx table.
    type: [string, object, "null"]
    default: null
    required: [url]
    additionalProperties: false
    properties: &remote
      url: &url
        description: The address of a download that needs a `name` or a checksum.
        type: string
        pattern: ^https?://
      name: &name
        description: The name to save it under, if the address does not end in one. A `.zip` is unpacked.
        type: string
      checksum: &checksum
        description: What the file must match, as `md5:...` or `sha256:...`.
        type: string
        pattern: ^(md5:[0-9a-fA-F]{32}|sha256:[0-9a-fA-F]{64})$
      listing:
        description: The address of the Figshare article that lists the file's checksum.
        type: string
  cells:
    description: A sheet with a row per cell and the `columns`. An h5ad that has them in `obs` needs none.
    type: [string, "null"]
  layer:
    description: Where an h5ad holds its raw counts, which is `X`, `raw` or a layer's name.
    type: string
    default: X
  genome:
    description: The genome to read from a 10x h5 file that holds several.
    type: [string, "null"]
  gene_names:
    description: The column of `var` with the gene names that the gene sets use. Without it, the index.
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
      time:
        description: The column of time points.
        type: string
        default: time
      embryo:
        description: The column that names each cell's embryo or replicate, or a list of columns that do so together. Without it, the column `embryo` if there is one. With no embryos, no claim gets an interval.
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
        description: The column of technical batches, whose effect on each gene is learned apart from the cells' embeddings. It is used by the hidden-molecule task.
        type: [string, "null"]
  cell_type_files:
    description: More h5ad files, zipped or not, that hold the column `columns.cell_type`. They are joined by cell name.
    type: array
    items:
      description: A file is a path, a URL or `{url, name, checksum, listing}`.
      type: [string, object]
      required: [url]
      additionalProperties: false
      properties: *remote
    default: []
  stages:
    description: Each stage's list of time points, with both written from first to last. Without stages, there are no networks or perturbations.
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
    description: "A GMT file, or several libraries by name: each a GMT file, or GO's `{annotations, ontology}`. Without it, there is no enrichment analysis."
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
    description: A file with one transcription factor on each line, or GO's `{annotations, ontology}`. Without it, their perturbation is left out.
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
        description: A cell needs this many detected genes (the paper's value).
        type: integer
        minimum: 1
        default: 100
      min_cells:
        description: A gene must be detected in this many of the kept cells (the paper's value).
        type: integer
        minimum: 1
        default: 3
      mitochondrial:
        description: A flag in `var`, a regular expression for the start of names, or a list. Without it, the flag `mt` or else names that start with `mt-`.
        type: [string, array, "null"]
        items: {type: string}
      max_mitochondrial_percent:
        description: A cell's largest share of mitochondrial counts. Without it, 15 if there are such genes. The paper gives no value.
        type: [number, "null"]
        exclusiveMinimum: 0
        maximum: 100
      noncoding:
        description: The non-coding genes, given like `mitochondrial`. Without it, the flag `nc`.
        type: [string, array, "null"]
        items: {type: string}
      max_noncoding_percent:
        description: A cell's largest share of non-coding counts. Without it, 15 if there are such genes. The paper gives no value.
        type: [number, "null"]
        exclusiveMinimum: 0
        maximum: 100
  published:
    type: object
    properties:
      cells:
        description: The number of cells that a paper keeps after QC, to show beside ours.
        type: [integer, "null"]
        minimum: 1
      genes:
        description: The number of genes that it keeps.
        type: [integer, "null"]
        minimum: 1
  download:
    type: object
    properties:
      folder:
        description: Where downloads are kept. Datasets and runs may share it.
        type: string
        default: resources/downloads
      attempts:
        description: How often a download is tried.
        type: integer
        minimum: 1
        maximum: 100
        default: 7
      wait_s:
        description: Seconds before the second attempt. The wait doubles each time, up to ten minutes.
        type: number
        minimum: 0
        default: 2
      timeout_s:
        description: Seconds of silence after which an attempt has failed.
        type: number
        exclusiveMinimum: 0
        default: 120
