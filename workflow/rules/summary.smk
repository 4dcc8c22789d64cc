rule summary:
    input:
        *target_inputs(),
    output:
        skipped=report(
            "results/{dataset}/skipped.tsv",
            caption="../report/skipped.rst",
            category="{dataset}",
            subcategory="Run",
            labels={"table": "skipped analyses"},
        ),
        settings=report(
            "results/{dataset}/settings.yaml",
            caption="../report/settings.rst",
            category="{dataset}",
            subcategory="Run",
            labels={"table": "settings and versions"},
        ),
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
