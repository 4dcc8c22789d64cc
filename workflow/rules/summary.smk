rule summary:
    input:
        *target_inputs(),
        claims="results/{dataset}/claims.tsv",
        cells=atlas_cell_table,
    output:
        overview=reported("results/{dataset}/overview.html", "overview", "Claims"),
        skipped=reported("results/{dataset}/skipped.tsv", "skipped", "Run"),
        settings=reported("results/{dataset}/settings.yaml", "settings", "Run"),
    log:
        "results/{dataset}/logs/summary.log",
    benchmark:
        "results/{dataset}/benchmarks/summary.tsv"
    conda:
        env("science")
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        **summary_params(),
    shell:
        RUN_STEP
