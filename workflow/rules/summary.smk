use rule any_step as summary with:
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
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        **summary_params(),
