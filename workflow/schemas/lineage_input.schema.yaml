$schema: https://json-schema.org/draft/2020-12/schema
description: A lineage dataset's counts or reads, and its cells.
properties:
  counts:
    description: Raw counts, as a path or URL. They may be an h5ad, loom or zarr, a 10x folder or h5, or a CSV, TSV or xlsx table.
    type: [string, object, "null"]
    default: null
    required: [url]
    additionalProperties: false
    properties:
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
  genome:
    description: The genome to read from a 10x h5 file that holds several.
    type: [string, "null"]
  gene_names:
    description: A `.tsv`, `.csv` or `.txt` table that gives genes their names (gene, name), or the column of `var` with the names that the markers use. Without it, the index.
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
      blastomere:
        description: The column that names a cell's blastomere, such as `B5.2`, for all cells or some. It overrules the clustering.
        type: [string, "null"]
      side:
        description: The column that says `left` or `right`, for all cells or some.
        type: [string, "null"]
  reads:
    description: Aligns reads where there are no `counts`. They are those of the sheet (`cells`), of a public `archive`, or `simulated`.
    enum: [cells, archive, simulated, null]
  transcriptome:
    description: The transcripts to align to, as a FASTA file's path or URL, or as ENA's `{study, organism}`.
    type: [string, object, "null"]
    default: null
    anyOf: [{required: [url]}, {required: [study, organism]}]
    properties:
      url: *url
      name: *name
      checksum: *checksum
      study:
        description: The ENA study that holds the transcriptome.
        type: [string, "null"]
      organism:
        description: The species that most of that study's sequences must name.
        type: string
  gene_field:
    description: The `|` field of the FASTA headers, from 1, that names the gene. Without it, the gene that a header of Ensembl, RefSeq, GENCODE or Trinity names, or else the transcript itself.
    type: [integer, "null"]
    minimum: 1
  star:
    type: object
    properties:
      executable:
        description: An installed STAR. Without it, the one on the PATH, or bioconda's under `--sdm conda`.
        type: [string, "null"]
      runs_per_job:
        description: How many runs one STAR process aligns.
        type: integer
        minimum: 1
        maximum: 500
        default: 48
      max_mate_gap:
        description: The largest gap between two mates, in bases.
        type: integer
        minimum: 1
        default: 1000
      max_places:
        description: A read may map to this many transcripts. It counts if all are of one gene.
        type: integer
        minimum: 1
        default: 50
      min_mapped:
        description: The run stops if a smaller share of all reads maps.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      min_counts:
        description: A cell with fewer counts is dropped.
        type: integer
        minimum: 1
        default: 1000
      min_relative_rate:
        description: A cell is dropped if its share of counted reads is below this times the median cell's.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
  archive:
    type: object
    properties:
      accessions:
        description: The ArrayExpress studies that hold the cells.
        type: array
        items: {type: string}
        uniqueItems: true
        default: []
      sdrf:
        description: The address or path of a study's SDRF, with `{accession}` in it.
        type: [string, "null"]
      idf:
        description: Likewise, of its IDF, which names the study at ENA.
        type: [string, "null"]
      report:
        description: Likewise, of ENA's report of a study's FASTQ files.
        type: [string, "null"]
      sequences:
        description: Likewise, of the sequences of `transcriptome.study`.
        type: [string, "null"]
      tsa_sets:
        description: Likewise, of ENA's report of that study's assembled transcriptomes, which is tried next.
        type: [string, "null"]
      scheme:
        description: How to fetch the files in ENA's reports, which name no scheme.
        enum: [https, http]
        default: https
      cell:
        type: object
        properties:
          column:
            description: The SDRF's column that names the cell, or a list of columns to join. `Accession` is the study.
            type: [string, array]
            items: {type: string}
            default: Source Name
          pattern:
            description: "A regular expression for the part of the value to take: its groups, or else its match."
            type: string
            default: .+
      embryo:
        type: object
        properties:
          column:
            description: Likewise for the embryo. The default is ArrayExpress's usual name, which a study may not use.
            type: [string, array]
            items: {type: string}
            default: Characteristics[individual]
          pattern:
            description: "A regular expression for the part of the value to take: its groups, or else its match."
            type: string
            default: .+
      stage:
        type: object
        properties:
          column:
            description: Likewise for the stage, which must give a number of cells, such as `16` or `16-cell stage`.
            type: [string, array]
            items: {type: string}
            default: Characteristics[developmental stage]
          pattern:
            description: "A regular expression for the part of the value to take: its groups, or else its match."
            type: string
            default: .+
      mother:
        type: object
        properties:
          column:
            description: Likewise for the mother. Without it, the mothers' effect is not removed.
            type: [string, array, "null"]
            items: {type: string}
          pattern:
            description: "A regular expression for the part of the value to take: its groups, or else its match."
            type: string
            default: .+
      skip:
        type: object
        properties:
          column:
            description: The column that marks samples to leave out, such as bulk libraries.
            type: [string, array, "null"]
            items: {type: string}
          pattern:
            description: "A regular expression that matches the samples to leave out."
            type: string
            default: .+
      stages:
        description: The stages to fetch. Without it, all.
        type: [array, "null"]
        items: {type: integer, minimum: 1}
  simulate_reads:
    type: object
    properties:
      read_length:
        description: The bases in each simulated read.
        type: integer
        minimum: 30
        maximum: 200
        default: 50
      paired:
        description: Whether the simulated reads have mates.
        type: boolean
        default: false
      runs_per_cell:
        description: The runs that each cell's reads are split into.
        type: integer
        minimum: 1
        default: 1
      error_rate:
        description: The share of bases that are misread.
        type: number
        minimum: 0
        maximum: 0.5
        default: 0.005
      unmapped:
        description: The share of reads that are of no transcript.
        type: number
        minimum: 0
        maximum: 0.95
        default: 0.05
  published:
    type: object
    properties:
      embryos:
        description: A paper's number of embryos at each stage, to show beside ours.
        type: object
        propertyNames: {pattern: '^[1-9]\d*$'}
        additionalProperties: {type: integer, minimum: 0}
        default: {}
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
