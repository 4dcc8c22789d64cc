rule components:
    input:
        expression="results/{dataset}/stage{stage}/expression.h5ad",
        cell_types="results/{dataset}/stage{stage}/cell_types.tsv",
        gene_classes="results/{dataset}/stage{stage}/gene_classes.tsv",
    output:
        zygotic="results/{dataset}/stage{stage}/zygotic.npz",
        maternal="results/{dataset}/stage{stage}/maternal.npz",
        summary="results/{dataset}/tables/components_stage{stage}.tsv",
        spectra="results/{dataset}/tables/singular_values_stage{stage}.tsv",
        loadings="results/{dataset}/tables/pc_loadings_stage{stage}.tsv",
        times="results/{dataset}/tables/staging_times_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/components/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/components/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.components", "components", "seed"),
    shell:
        RUN_STEP


checkpoint shuffle_tests:
    input:
        zygotic=rules.components.output.zygotic,
        maternal=rules.components.output.maternal,
        summary=rules.components.output.summary,
    output:
        tests=reported("results/{dataset}/tables/shuffle_tests_stage{stage}.tsv", "table"),
        nulls="results/{dataset}/tables/shuffle_nulls_stage{stage}.tsv",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/shuffle_tests/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/shuffle_tests/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.shuffle_tests", "shuffles", "seed"),
    shell:
        RUN_STEP


rule draw_variation:
    input:
        summary=at_stages(rules.components.output.summary, analysed_stages),
        spectra=at_stages(rules.components.output.spectra, analysed_stages),
        tests=at_stages(rules.shuffle_tests.output.tests, analysed_stages),
        nulls=at_stages(rules.shuffle_tests.output.nulls, analysed_stages),
        signal=at_stages(rules.shuffle_tests.output.signal, analysed_stages),
    output:
        **figure_files("fig4", caption="variation"),
    log:
        "results/{dataset}/logs/draw_variation.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_variation.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("variation"),
    shell:
        RUN_STEP
