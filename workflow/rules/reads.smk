use rule any_step as simulate_reads with:
    input:
        counts="results/{dataset}/simulated/embryos.h5ad",
        cells="results/{dataset}/simulated/cells.tsv",
    output:
        cells="results/{dataset}/simulated/read_cells.tsv",
        transcriptome="results/{dataset}/simulated/transcriptome.fa",
        reads=directory("results/{dataset}/simulated/reads"),
    log:
        "results/{dataset}/logs/simulate_reads.log",
    wildcard_constraints:
        dataset=FROM_READS,
    resources:
        **needs(minutes=60),
    params:
        **step("inputs.simulate_reads", "simulate_reads", "seed"),


use rule any_step as archive_sheet with:
    input:
        local=local_archive_files,
    output:
        cells="results/{dataset}/reads/archive_cells.tsv",
        receipts="results/{dataset}/reads/archive_receipts.tsv",
    log:
        "results/{dataset}/logs/archive_sheet.log",
    wildcard_constraints:
        dataset=FROM_READS,
    localrule: True
    resources:
        **needs(memory_gb=1, minutes=30),
    params:
        **downloading(step("inputs.archive_sheet", *ARCHIVE_SHEET_KEYS, "columns", "sides")),


use rule any_step as study_transcriptome with:
    output:
        transcriptome="results/{dataset}/reads/transcriptome.fa",
        receipts="results/{dataset}/reads/transcriptome_receipts.tsv",
    log:
        "results/{dataset}/logs/study_transcriptome.log",
    wildcard_constraints:
        dataset=FROM_READS,
    localrule: True
    resources:
        **needs(memory_gb=1, minutes=60),
    params:
        **downloading(
            step(
                "inputs.study_transcriptome",
                "transcriptome",
                "archive.sequences",
                "archive.tsa_sets",
                "archive.scheme",
                fetches=True,
            )
        ),


checkpoint list_runs:
    input:
        cells=sheet_of_reads,
    output:
        runs="results/{dataset}/reads/runs.tsv",
        cells="results/{dataset}/reads/cells.tsv",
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


use rule any_step as star_index with:
    input:
        transcriptome=source("transcriptome"),
    output:
        index=directory("results/{dataset}/reads/index"),
        genes="results/{dataset}/reads/genes.txt",
    log:
        "results/{dataset}/logs/star_index.log",
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        unless_installed(env("star"))
    threads: 8
    resources:
        **needs(memory_gb=8, minutes=30),
    params:
        **step("inputs.star_index", "gene_field", "star.executable"),


# It waits for the index, so that no reads are fetched for a transcriptome that is missing.
use rule any_step as download_reads with:
    input:
        index="results/{dataset}/reads/genes.txt",
    output:
        receipts="results/{dataset}/reads/receipts/{batch}.tsv",
    log:
        "results/{dataset}/logs/download_reads/{batch}.log",
    wildcard_constraints:
        dataset=FROM_READS,
    localrule: True
    resources:
        **needs(memory_gb=1, minutes=480),
    params:
        **on_batch(downloading(step("inputs.download_reads", fetches=True))),


use rule any_step as star_align with:
    input:
        index="results/{dataset}/reads/index",
        reads=local_reads,
        receipts=fetched_reads,
    output:
        counts="results/{dataset}/reads/batches/{batch}.npz",
    log:
        "results/{dataset}/logs/star_align/{batch}.log",
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        unless_installed(env("star"))
    threads: 8
    resources:
        **needs(memory_gb=8, minutes=240),
    params:
        **on_batch(
            step("inputs.star_align", "star.executable", "star.max_mate_gap", "star.max_places")
        ),


use rule any_step as mapping_rates with:
    input:
        batches=aligned_batches,
        runs="results/{dataset}/reads/runs.tsv",
        cells="results/{dataset}/reads/cells.tsv",
        genes="results/{dataset}/reads/genes.txt",
    output:
        rates="results/{dataset}/tables/mapping.tsv",
    log:
        "results/{dataset}/logs/mapping_rates.log",
    wildcard_constraints:
        dataset=FROM_READS,
    params:
        **step("inputs.mapping_rates", "columns", "star.min_counts", "star.min_relative_rate"),


use rule any_step as aligned_counts with:
    input:
        batches=aligned_batches,
        runs="results/{dataset}/reads/runs.tsv",
        cells="results/{dataset}/reads/cells.tsv",
        genes="results/{dataset}/reads/genes.txt",
        rates="results/{dataset}/tables/mapping.tsv",
    output:
        counts="results/{dataset}/reads/counts.h5ad",
    log:
        "results/{dataset}/logs/aligned_counts.log",
    wildcard_constraints:
        dataset=FROM_READS,
    params:
        **step("inputs.aligned_counts", "columns", "star.min_mapped"),
