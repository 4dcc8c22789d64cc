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


use rule any_step as plan_dataset with:
    input:
        validation="results/{dataset}/validation.tsv",
        counts=when(HAS_COUNTS, "results/{dataset}/counts.h5ad"),
    output:
        said=temp("results/{dataset}/logs/planned"),
    log:
        "results/{dataset}/logs/plan.log",
    params:
        **with_untracked(step("plan"), plan_settings),


rule plan:
    input:
        expand("results/{dataset}/logs/planned", dataset=RUN),
