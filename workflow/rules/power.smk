rule power:
    input:
        unpack(placed_layout_files),
        unpack(true_model),
    output:
        tests="results/{dataset}/tables/power_tests_stage{stage}_embryos{embryos}.tsv",
        recalls="results/{dataset}/tables/power_recalls_stage{stage}_embryos{embryos}.tsv",
    log:
        "results/{dataset}/logs/power/{stage}-{embryos}.log",
    benchmark:
        "results/{dataset}/benchmarks/power/{stage}-{embryos}.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
        stage=r"\d+",
        embryos=r"[1-9]\d*",
    conda:
        env("science")
    resources:
        **needs(minutes=60),
    params:
        **step(
            "lineage.power",
            "power.datasets",
            "power.searches",
            "power.draws",
            "power.variances",
            "shuffles",
            "sparse.penalties",
            "sparse.terms_at_weakest",
            "sparse.twin_cosine",
            "copies",
            "seed",
        ),
    shell:
        RUN_STEP


rule draw_power:
    input:
        tests=at_sizes(rules.power.output.tests),
        recalls=at_sizes(rules.power.output.recalls),
    output:
        **figure_files("power_stage{stage}", caption="power"),
    log:
        "results/{dataset}/logs/draw_power/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_power/{stage}.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("power"),
    shell:
        RUN_STEP
