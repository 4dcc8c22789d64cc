use rule atlas_step as qc with:
    input:
        counts="results/{dataset}/counts.h5ad",
    output:
        cells="results/{dataset}/qc/cells.tsv",
        genes="results/{dataset}/qc/genes.tsv",
        steps=reported("results/{dataset}/tables/qc_steps.tsv", "table"),
    log:
        "results/{dataset}/logs/qc.log",
    resources:
        **needs(memory_gb=2, streams=True),
    params:
        **step("atlas.qc", "qc", "published"),
