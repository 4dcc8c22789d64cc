CLASSES = dict(zygotic="zygotic", maternal="maternal", summary="summary")


use rule lineage_step as variation with:
    input:
        counts="results/{dataset}/counts.h5ad",
        expression="results/{dataset}/stage{stage}/expression.h5ad",
        cell_types="results/{dataset}/stage{stage}/cell_types.tsv",
        tree="results/{dataset}/tables/type_tree_stage{stage}.tsv",
        tests=at_stages("analysed", "results/{dataset}/tables/differential_genes_stage{stage}.tsv"),
        relations="results/{dataset}/tables/geometry.tsv",
        positions="results/{dataset}/tables/positions.tsv",
        markers=geometry_file("markers", "markers"),
        type_names=source("type_names"),
    output:
        names="results/{dataset}/stage{stage}/type_names.tsv",
        evidence="results/{dataset}/stage{stage}/marker_evidence.tsv",
        placement="results/{dataset}/stage{stage}/placement.tsv",
        relations="results/{dataset}/stage{stage}/geometry.tsv",
        positions="results/{dataset}/stage{stage}/positions.tsv",
        classes="results/{dataset}/stage{stage}/gene_classes.tsv",
        class_counts="results/{dataset}/tables/gene_class_counts_stage{stage}.tsv",
        heat_map="results/{dataset}/tables/heat_map_stage{stage}.tsv",
        zygotic="results/{dataset}/stage{stage}/zygotic.npz",
        maternal="results/{dataset}/stage{stage}/maternal.npz",
        summary="results/{dataset}/tables/components_stage{stage}.tsv",
        spectra="results/{dataset}/tables/singular_values_stage{stage}.tsv",
        loadings="results/{dataset}/tables/pc_loadings_stage{stage}.tsv",
        times="results/{dataset}/tables/staging_times_stage{stage}.tsv",
        tests=reported("results/{dataset}/tables/shuffle_tests_stage{stage}.tsv", "table"),
        nulls="results/{dataset}/tables/shuffle_nulls_stage{stage}.tsv",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
        estimates="results/{dataset}/tables/signal_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/variation/{stage}.log",
    resources:
        **needs(minutes=30),
    params:
        **in_turn(
            step("lineage.name_types"),
            step(
                "lineage.gene_classes",
                "gene_classes",
                "reference_stage",
                writes=dict(summary="class_counts"),
            ),
            step(
                "lineage.components",
                "components",
                "seed",
                reads=dict(gene_classes="classes", names="names"),
            ),
            step("lineage.shuffle_tests", "shuffles", "seed", reads=CLASSES),
            step("lineage.signal_sizes", "held_out.folds", "seed", reads=CLASSES),
        ),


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
    priority: LINEAGE
    localrule: True
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.plan_stages"),
    shell:
        RUN_STEP
