$schema: https://json-schema.org/draft/2020-12/schema
description: A lineage dataset's counts or reads, and its cells.
properties:
  counts:
    description: The path or URL of the raw counts. They may be an h5ad, loom or zarr, a 10x folder or h5, or a CSV, TSV or xlsx table.
    type: [string, object, "null"]
    default: null
    required: [url]
    additionalProperties: false
    properties:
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
    description: A sheet with a row for each cell, and the columns cell, embryo and stage. It may also have mother, fastq_1 and fastq_2.
    type: [string, "null"]
  sides:
    description: Use 2 for whole embryos, and 1 if only one side of each was sequenced.
    enum: [1, 2]
    default: 2
  layer:
    description: Where an h5ad, loom or zarr holds its raw counts. It is `X`, `raw` or a layer's name.
    type: string
    default: X
  genome:
    description: The genome to read from a 10x h5 file that holds several.
    type: [string, "null"]
  gene_names:
    description: Readable names for the genes. Give a `.tsv`, `.csv` or `.txt` table with the columns gene and name, or a column of `var` with the names that the markers use. If unset, the index is used.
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
      embryo:
        description: The column that names each cell's embryo.
        type: string
        default: embryo
      stage:
        description: The column of stages. A stage is the number of cells in a whole embryo.
        type: string
        default: stage
      mother:
        description: The column that names each embryo's mother. If unset, a column named `mother` is used if there is one.
        type: [string, "null"]
      blastomere:
        description: The column that names a cell's blastomere, such as `B5.2`. Leave unknown cells blank. These names overrule the clustering.
        type: [string, "null"]
      side:
        description: The column that says whether a cell is from the `left` or the `right`. Leave unknown cells blank.
        type: [string, "null"]
  reads:
    description: Where to find reads to align, if you have no `counts`. They may be the FASTQ files in the sheet (`cells`), those of a public `archive`, or `simulated`.
    enum: [cells, archive, simulated, null]
  transcriptome:
    description: The transcripts to align to. Give a FASTA file's path or URL, or a study at ENA as `{study, organism}`.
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
        description: The species that you expect. The run stops unless most of that study's sequences name it.
        type: string
  gene_field:
    description: Which field of the FASTA headers names the gene, counting from 1 with `|` between fields. If unset, headers from Ensembl, RefSeq, GENCODE and Trinity are recognised, and otherwise each transcript is a gene.
    type: [integer, "null"]
    minimum: 1
  star:
    type: object
    properties:
      executable:
        description: The path of an installed STAR. If unset, the one on the PATH is used, or bioconda's under `--sdm conda`.
        type: [string, "null"]
      runs_per_job:
        description: How many sequencing runs one STAR process aligns.
        type: integer
        minimum: 1
        maximum: 500
        default: 48
      max_mate_gap:
        description: The largest gap allowed between the two reads of a pair, in bases.
        type: integer
        minimum: 1
        default: 1000
      max_places:
        description: A read may align to at most this many transcripts. It is counted if they all belong to one gene.
        type: integer
        minimum: 1
        default: 50
      min_mapped:
        description: The run stops if less than this share of all the reads aligns.
        type: number
        minimum: 0
        maximum: 1
        default: 0.5
      min_counts:
        description: A cell with fewer counts than this is dropped.
        type: integer
        minimum: 1
        default: 1000
      min_relative_rate:
        description: A cell is dropped if the share of its reads that were counted is below this times the median cell's.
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
        description: The address or path of a study's sample sheet (SDRF). `{accession}` in it stands for the study, here and in the next four settings.
        type: [string, "null"]
      idf:
        description: The address or path of a study's description (IDF), which gives its accession at ENA.
        type: [string, "null"]
      report:
        description: The address or path of ENA's list of a study's FASTQ files.
        type: [string, "null"]
      sequences:
        description: The address or path of the sequences of `transcriptome.study`.
        type: [string, "null"]
      tsa_sets:
        description: The address or path of ENA's list of that study's assembled transcriptomes, which is tried after `sequences`.
        type: [string, "null"]
      scheme:
        description: The protocol by which to fetch the files in ENA's lists, whose addresses name none.
        enum: [https, http]
        default: https
      cell:
        type: object
        properties:
          column:
            description: The SDRF's column that names the cell, or a list of columns to join. The column `Accession` gives the study.
            type: [string, array]
            items: {type: string}
            default: Source Name
          pattern:
            description: A regular expression that picks the cell's name out of that column. Its groups are taken, or else its whole match.
            type: string
            default: .+
      embryo:
        type: object
        properties:
          column:
            description: The SDRF's column or columns that name the embryo. The default is ArrayExpress's usual one, which a study may not use.
            type: [string, array]
            items: {type: string}
            default: Characteristics[individual]
          pattern:
            description: A regular expression that picks out the embryo's name, as for the cell.
            type: string
            default: .+
      stage:
        type: object
        properties:
          column:
            description: The SDRF's column or columns that give the stage. It must be a number of cells, such as `16` or `16-cell stage`.
            type: [string, array]
            items: {type: string}
            default: Characteristics[developmental stage]
          pattern:
            description: A regular expression that picks out the stage, as for the cell.
            type: string
            default: .+
      mother:
        type: object
        properties:
          column:
            description: The SDRF's column or columns that name the mother. If unset, no mother is recorded.
            type: [string, array, "null"]
            items: {type: string}
          pattern:
            description: A regular expression that picks out the mother's name, as for the cell.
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
        description: The stages to download. If unset, all are downloaded.
        type: [array, "null"]
        items: {type: integer, minimum: 1}
  simulate_reads:
    type: object
    properties:
      read_length:
        description: The number of bases in each simulated read.
        type: integer
        minimum: 30
        maximum: 200
        default: 50
      paired:
        description: Whether the simulated reads come in pairs.
        type: boolean
        default: false
      runs_per_cell:
        description: The number of sequencing runs that each cell's reads are split into.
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
        description: The share of reads that come from no transcript.
        type: number
        minimum: 0
        maximum: 0.95
        default: 0.05
  published:
    type: object
    properties:
      embryos:
        description: The number of embryos that a paper reports at each stage. It is only printed beside the run's own numbers.
        type: object
        propertyNames: {pattern: '^[1-9]\d*$'}
        additionalProperties: {type: integer, minimum: 0}
        default: {}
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
