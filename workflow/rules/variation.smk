use rule lineage_step as components with:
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
    params:
        **step("lineage.components", "components", "seed"),


use rule lineage_step as shuffle_tests with:
    input:
        zygotic="results/{dataset}/stage{stage}/zygotic.npz",
        maternal="results/{dataset}/stage{stage}/maternal.npz",
        summary="results/{dataset}/tables/components_stage{stage}.tsv",
    output:
        tests=reported("results/{dataset}/tables/shuffle_tests_stage{stage}.tsv", "table"),
        nulls="results/{dataset}/tables/shuffle_nulls_stage{stage}.tsv",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/shuffle_tests/{stage}.log",
    params:
        **step("lineage.shuffle_tests", "shuffles", "seed"),


# Only the tests and the markers tell which stages can be modelled.
checkpoint plan_stages:
    input:
        signal=at_stages("analysed", "results/{dataset}/tables/signal_stage{stage}.tsv"),
        names=at_stages("analysed", "results/{dataset}/stage{stage}/type_names.tsv"),
    output:
        plan="results/{dataset}/tables/stage_plan.tsv",
    log:
        "results/{dataset}/logs/plan_stages.log",
    wildcard_constraints:
        dataset=LINEAGES,
    localrule: True
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.plan_stages"),
    shell:
        RUN_STEP
