rule qc:
    input:
        counts=rules.atlas_counts.output.counts,
    output:
        cells="results/{dataset}/qc/cells.tsv",
        genes="results/{dataset}/qc/genes.tsv",
        steps=reported("results/{dataset}/tables/qc_steps.tsv", "table"),
    log:
        "results/{dataset}/logs/qc.log",
    benchmark:
        "results/{dataset}/benchmarks/qc.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2, streams=True),
    params:
        **step("atlas.qc", "qc", "published"),
    shell:
        RUN_STEP


rule qc_figure:
    input:
        steps=rules.qc.output.steps,
        quality=rules.qc.output.cells,
        cells=rules.atlas_cells.output.cells,
    output:
        **figure_files("qc", caption="qc"),
    log:
        "results/{dataset}/logs/qc_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/qc_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=2),
    params:
        **figure("qc"),
    shell:
        RUN_STEP
