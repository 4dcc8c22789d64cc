# The built-in datasets. To add your own, write a second file and pass it with --configfile.
# config/README.md lists every setting with its default.

run: [simulated-atlas, simulated-ascidian]

datasets:
  simulated-atlas:
    kind: atlas
    preset: small
    simulate: {}
    columns: {time: timepoint, embryo: fish, domain: domain, cell_type: cell_type}
    stages:
      early: [10hpf, 12hpf, 14hpf]
      middle: [16hpf, 19hpf]
      late: [24hpf, 2dpf, 3dpf, 5dpf, 10dpf]

  simulated-ascidian:
    kind: lineage
    preset: small
    simulate: {}
    geometry: ascidian

  # From FASTQ to modes. It needs STAR.
  simulated-reads:
    kind: lineage
    preset: small
    simulate: {embryos: {4: 3, 32: 14}, genes: 300, zygotic_genes: 120, reads_per_gene: 15}
    reads: simulated
    gene_field: 2
    geometry: ascidian
    # The defaults suit cells with twenty times as many reads.
    gene_classes: {silent_reads: 2, zygotic_reads: 10, maternal_reads: 25}

  # The addresses below come from each archive's documentation and have not been tried.
  # A path can stand in for any of them.

  # Lange et al. 2024, CC BY 4.0.
  zebrahub:
    kind: atlas
    preset: paper
    counts:
      url: https://ndownloader.figshare.com/files/36736206
      name: zf_atlas_full_v1_release.h5ad.zip
      listing: &zebrahub https://api.figshare.com/v2/articles/20510367
    layer: counts
    columns:
      time: timepoint
      embryo: fish
      domain: zebrafish_anatomy_ontology_class
      cell_type: zebrafish_anatomy_ontology_class
    # Only these files hold the fine cell types. The one named 15hpf repeats 14hpf.
    cell_type_files:
      - {url: "https://ndownloader.figshare.com/files/36736068", name: 10hpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736071", name: 12hpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736074", name: 14hpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736080", name: 16hpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736158", name: 19hpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736089", name: 24hpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736062", name: 2dpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736164", name: 3dpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736161", name: 5dpf.h5ad.zip, listing: *zebrahub}
      - {url: "https://ndownloader.figshare.com/files/36736065", name: 10dpf.h5ad.zip, listing: *zebrahub}
    stages:
      early: [10hpf, 12hpf, 14hpf]
      middle: [16hpf, 19hpf]
      late: [24hpf, 2dpf, 3dpf, 5dpf, 10dpf]
    qc: {mitochondrial: mt, noncoding: nc}
    published: {cells: 111249, genes: 28677}
    gene_sets:
      # The paper's library, which has human symbols.
      GO_Biological_Process_2021:
        url: https://maayanlab.cloud/Enrichr/geneSetLibrary?mode=text&libraryName=GO_Biological_Process_2021
        name: GO_Biological_Process_2021.gmt
      zebrafish_GO: &zebrafish_go
        annotations: https://current.geneontology.org/annotations/gaf/DANRE-mod.gaf.gz
        ontology: http://purl.obolibrary.org/obo/go/go-basic.obo
    transcription_factors: *zebrafish_go

  # Sladitschek et al. 2020.
  phallusia:
    kind: lineage
    preset: paper
    reads: archive
    archive:
      # The paper also names E-MTAB-6528, which is a time course and has no single cells.
      accessions: [E-MTAB-6506, E-MTAB-6508, E-MTAB-6530]
      stages: [4, 8, 16, 32, 64]
      sdrf: https://www.ebi.ac.uk/biostudies/files/{accession}/{accession}.sdrf.txt
      idf: https://www.ebi.ac.uk/biostudies/files/{accession}/{accession}.idf.txt
      report: https://www.ebi.ac.uk/ena/portal/api/filereport?accession={accession}&result=read_run&fields=run_accession,fastq_ftp,fastq_md5,fastq_bytes
      sequences: https://www.ebi.ac.uk/ena/browser/api/fasta/links/study?accession={accession}&result=sequence
      tsa_sets: https://www.ebi.ac.uk/ena/portal/api/search?result=tsa_set&query=study_accession%3D%22{accession}%22&fields=set_fasta_ftp&format=tsv
      # How these studies name their samples is unknown. If the defaults of `cell`, `embryo` and
      # `stage` do not fit, the run stops early and shows the columns to choose from.
    # As the paper prints it. It looks a digit short, so the organism is checked.
    # If it fails, docs/papers.md shows how to use RefSeq's GCF_965637545.1.
    transcriptome: {study: PRJEB3758, organism: Phallusia mammillata}
    gene_field: 2
    geometry: ascidian
    published:
      embryos: {8: 8, 16: 11, 32: 14, 64: 8}

  # Ilsley et al. 2020, doi:10.1038/s41598-020-61591-1: the right halves of four embryos.
  ciona16:
    kind: lineage
    counts: https://raw.githubusercontent.com/ilsley/Ciona16/0e6f0139aec59ac4ee777ebf332598fdbfa6ec31/data-raw/hiSeqCountData.csv
    cells: https://raw.githubusercontent.com/ilsley/Ciona16/0e6f0139aec59ac4ee777ebf332598fdbfa6ec31/data-raw/phenoData.csv
    columns: {cell: SampleName, embryo: Embryo, stage: EmbryoStage}
    sides: 1
    geometry: ascidian
