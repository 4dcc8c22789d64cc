use rule any_step as summary with:
    input:
        *target_inputs(),
        unpack(report_tables),
        networks=when(STAGES, per_stage("results/{dataset}/networks/{stage}.tsv")),
        figures=default_figures,
        template=shipped("report.html"),
        script=shipped("report.js"),
    output:
        report="results/{dataset}/report.html",
        findings="results/{dataset}/findings.txt",
        methods=reported("results/{dataset}/methods.md", "methods", "Run"),
        overview=reported("results/{dataset}/overview.html", "overview", "Claims"),
        skipped=reported("results/{dataset}/skipped.tsv", "skipped", "Run"),
        settings=reported("results/{dataset}/settings.yaml", "settings", "Run"),
    log:
        "results/{dataset}/logs/summary.log",
    resources:
        mem_mb=3000,
        runtime=5,
    params:
        **summary_params(),
