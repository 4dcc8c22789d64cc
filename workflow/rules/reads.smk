use rule any_step as reads_step with:
    wildcard_constraints:
        dataset=FROM_READS,


use rule reads_step as archive_step with:
    localrule: True
    resources:
        **needs(memory_gb=1, minutes=480),


use rule reads_step as star_step with:
    conda:
        unless_installed(env("star"))
    threads: 8
    resources:
        **needs(memory_gb=8, minutes=240),


use rule archive_step as archive_sheet with:
    input:
        local=located(Sources.local_archive_files),
    output:
        cells="results/{dataset}/reads/archive_cells.tsv",
        receipts="results/{dataset}/reads/archive_receipts.tsv",
    log:
        "results/{dataset}/logs/archive_sheet.log",
    params:
        **fetch_step("inputs.archive_sheet", *SHEET_KEYS, fetches=False),


use rule archive_step as study_transcriptome with:
    output:
        transcriptome="results/{dataset}/reads/transcriptome.fa",
        receipts="results/{dataset}/reads/transcriptome_receipts.tsv",
    log:
        "results/{dataset}/logs/study_transcriptome.log",
    params:
        **fetch_step("inputs.study_transcriptome", *STUDY_KEYS),


# One output only: Snakemake cannot repair a checkpoint that has lost one of several.
checkpoint list_runs:
    input:
        cells=located(Sources.sheet_of_reads),
    output:
        runs="results/{dataset}/reads/runs.tsv",
    log:
        "results/{dataset}/logs/list_runs.log",
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        env("science")
    resources:
        **needs(memory_gb=1),
    params:
        **step("inputs.list_runs", "columns", "sides", "published", "star.runs_per_job"),
    shell:
        RUN_STEP


use rule reads_step as list_cells with:
    input:
        cells=located(Sources.sheet_of_reads),
    output:
        cells="results/{dataset}/reads/cells.tsv",
    log:
        "results/{dataset}/logs/list_cells.log",
    params:
        **step("inputs.list_cells", "columns"),


use rule star_step as star_index with:
    input:
        transcriptome=source("transcriptome"),
    output:
        index=directory("results/{dataset}/reads/index"),
        genes="results/{dataset}/reads/genes.txt",
    log:
        "results/{dataset}/logs/star_index.log",
    resources:
        **needs(memory_gb=8, minutes=30),
    params:
        **step("inputs.star_index", "gene_field", "star.executable"),


# It waits for the index, so that no reads are fetched for a transcriptome that is missing.
use rule archive_step as download_reads with:
    input:
        index="results/{dataset}/reads/genes.txt",
    output:
        receipts="results/{dataset}/reads/receipts/{batch}.tsv",
    log:
        "results/{dataset}/logs/download_reads/{batch}.log",
    params:
        **on_batch(fetch_step("inputs.download_reads")),


use rule star_step as star_align with:
    input:
        unpack(batch_inputs),
        index="results/{dataset}/reads/index",
    output:
        counts="results/{dataset}/reads/batches/{batch}.npz",
    log:
        "results/{dataset}/logs/star_align/{batch}.log",
    params:
        **on_batch(step("inputs.star_align", *STAR_KEYS)),


# Apart from the counts, so that the table is still there when too few reads map.
use rule reads_step as mapping_rates with:
    input:
        batches=each("results/{dataset}/reads/batches/{batch}.npz", batch=batch_names),
        runs="results/{dataset}/reads/runs.tsv",
        cells="results/{dataset}/reads/cells.tsv",
        genes="results/{dataset}/reads/genes.txt",
    output:
        rates="results/{dataset}/tables/mapping.tsv",
    log:
        "results/{dataset}/logs/mapping_rates.log",
    params:
        **step("inputs.mapping_rates", "columns", "star.min_counts", "star.min_relative_rate"),


use rule reads_step as aligned_counts with:
    input:
        batches=each("results/{dataset}/reads/batches/{batch}.npz", batch=batch_names),
        runs="results/{dataset}/reads/runs.tsv",
        genes="results/{dataset}/reads/genes.txt",
        rates="results/{dataset}/tables/mapping.tsv",
    output:
        counts="results/{dataset}/reads/counts.h5ad",
    log:
        "results/{dataset}/logs/aligned_counts.log",
    params:
        **step("inputs.aligned_counts", "star.min_mapped"),
