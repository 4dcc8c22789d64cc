rule simulate_reads:
    input:
        counts="results/{dataset}/simulated/embryos.h5ad",
        cells="results/{dataset}/simulated/cells.tsv",
    output:
        cells="results/{dataset}/simulated/read_cells.tsv",
        transcriptome="results/{dataset}/simulated/transcriptome.fa",
        reads=directory("results/{dataset}/simulated/reads"),
    log:
        "results/{dataset}/logs/simulate_reads.log",
    benchmark:
        "results/{dataset}/benchmarks/simulate_reads.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        env("science")
    resources:
        **needs(minutes=60),
    params:
        **step("inputs.simulate_reads", "simulate_reads", "seed"),
    shell:
        RUN_STEP


rule archive_sheet:
    input:
        local=local_archive_files,
    output:
        cells="results/{dataset}/reads/archive_cells.tsv",
        receipts="results/{dataset}/reads/archive_receipts.tsv",
    log:
        "results/{dataset}/logs/archive_sheet.log",
    benchmark:
        "results/{dataset}/benchmarks/archive_sheet.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    localrule: True
    conda:
        env("science")
    resources:
        **needs(memory_gb=1, minutes=30),
    params:
        **downloading(step("inputs.archive_sheet", *ARCHIVE_SHEET_KEYS, "columns", "sides")),
    shell:
        RUN_STEP


rule study_transcriptome:
    output:
        transcriptome="results/{dataset}/reads/transcriptome.fa",
        receipts="results/{dataset}/reads/transcriptome_receipts.tsv",
    log:
        "results/{dataset}/logs/study_transcriptome.log",
    benchmark:
        "results/{dataset}/benchmarks/study_transcriptome.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    localrule: True
    conda:
        env("science")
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
    shell:
        RUN_STEP


checkpoint list_runs:
    input:
        cells=sheet_of_reads,
    output:
        runs="results/{dataset}/reads/runs.tsv",
        cells="results/{dataset}/reads/cells.tsv",
    log:
        "results/{dataset}/logs/list_runs.log",
    benchmark:
        "results/{dataset}/benchmarks/list_runs.tsv"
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


rule star_index:
    input:
        transcriptome=source("transcriptome"),
    output:
        index=directory("results/{dataset}/reads/index"),
        genes="results/{dataset}/reads/genes.txt",
    log:
        "results/{dataset}/logs/star_index.log",
    benchmark:
        "results/{dataset}/benchmarks/star_index.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        unless_installed(env("star"))
    threads: 8
    resources:
        **needs(memory_gb=8, minutes=30),
    params:
        **step("inputs.star_index", "gene_field", "star.executable"),
    shell:
        RUN_STEP


# It waits for the index, so that no reads are fetched for a transcriptome that is missing.
rule download_reads:
    input:
        index=rules.star_index.output.genes,
    output:
        receipts="results/{dataset}/reads/receipts/{batch}.tsv",
    log:
        "results/{dataset}/logs/download_reads/{batch}.log",
    benchmark:
        "results/{dataset}/benchmarks/download_reads/{batch}.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    localrule: True
    conda:
        env("science")
    resources:
        **needs(memory_gb=1, minutes=480),
    params:
        **on_batch(downloading(step("inputs.download_reads", fetches=True))),
    shell:
        RUN_STEP


rule star_align:
    input:
        index=rules.star_index.output.index,
        reads=local_reads,
        receipts=fetched_reads,
    output:
        counts="results/{dataset}/reads/batches/{batch}.npz",
    log:
        "results/{dataset}/logs/star_align/{batch}.log",
    benchmark:
        "results/{dataset}/benchmarks/star_align/{batch}.tsv"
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
    shell:
        RUN_STEP


rule mapping_rates:
    input:
        batches=aligned_batches,
        runs=rules.list_runs.output.runs,
        cells=rules.list_runs.output.cells,
        genes=rules.star_index.output.genes,
    output:
        rates="results/{dataset}/tables/mapping.tsv",
    log:
        "results/{dataset}/logs/mapping_rates.log",
    benchmark:
        "results/{dataset}/benchmarks/mapping_rates.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.mapping_rates", "columns", "star.min_counts", "star.min_relative_rate"),
    shell:
        RUN_STEP


rule aligned_counts:
    input:
        batches=aligned_batches,
        runs=rules.list_runs.output.runs,
        cells=rules.list_runs.output.cells,
        genes=rules.star_index.output.genes,
        rates=rules.mapping_rates.output.rates,
    output:
        counts="results/{dataset}/reads/counts.h5ad",
    log:
        "results/{dataset}/logs/aligned_counts.log",
    benchmark:
        "results/{dataset}/benchmarks/aligned_counts.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **step("inputs.aligned_counts", "columns", "star.min_mapped"),
    shell:
        RUN_STEP


rule mapping_figure:
    input:
        rates=rules.mapping_rates.output.rates,
    output:
        **figure_files("mapping", caption="mapping"),
    log:
        "results/{dataset}/logs/mapping_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/mapping_figure.tsv"
    wildcard_constraints:
        dataset=FROM_READS,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **figure("mapping"),
    shell:
        RUN_STEP
