use rule lineage_step as type_counts with:
    input:
        expression="results/{dataset}/stage{stage}/expression.h5ad",
        cell_types="results/{dataset}/stage{stage}/cell_types.tsv",
    output:
        estimates="results/{dataset}/tables/type_count_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/type_counts/{stage}.log",
    resources:
        **needs(minutes=60),
    params:
        **step("lineage.type_counts", "held_out.folds", "cell_types", "sides", "copies", "seed"),


use rule lineage_step as held_out_sparse with:
    input:
        unpack(placed_cell_files),
        model="results/{dataset}/stage{stage}/model.npz",
        growth="results/{dataset}/tables/model_growth_stage{stage}.tsv",
        penalties="results/{dataset}/tables/penalties_stage{stage}.tsv",
        positions="results/{dataset}/stage{stage}/positions.tsv",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        held_out="results/{dataset}/tables/held_out_sparse_stage{stage}.tsv",
        estimates="results/{dataset}/tables/sparse_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/held_out_sparse/{stage}.log",
    resources:
        **needs(minutes=60),
    params:
        **step("lineage.held_out_sparse", "held_out", *CHOICE_KEYS, "sides", "copies", "seed"),


use rule lineage_step as lineage_claims with:
    input:
        paper=shipped(PAPER_CLAIMS),
        signal=at_stages("analysed", "results/{dataset}/tables/signal_stage{stage}.tsv"),
        classes=at_stages("analysed", "results/{dataset}/tables/gene_class_counts_stage{stage}.tsv"),
        components=at_stages("analysed", "results/{dataset}/tables/components_stage{stage}.tsv"),
        trees=at_stages("analysed", "results/{dataset}/tables/type_tree_stage{stage}.tsv"),
        tests=at_stages("analysed", "results/{dataset}/tables/shuffle_tests_stage{stage}.tsv"),
        estimates=together(
            each(
                "results/{dataset}/tables/type_count_estimates_stage{stage}.tsv",
                stage=counted_stages,
            ),
            at_stages("analysed", "results/{dataset}/tables/signal_estimates_stage{stage}.tsv"),
            at_stages("fitted", "results/{dataset}/tables/hypothesis_estimates_stage{stage}.tsv"),
            at_stages("sparse", "results/{dataset}/tables/sparse_estimates_stage{stage}.tsv"),
            at_stages("with_modes", "results/{dataset}/tables/mode_estimates_stage{stage}.tsv"),
        ),
        held_out=together(
            at_stages("fitted", "results/{dataset}/tables/held_out_hypotheses_stage{stage}.tsv"),
            at_stages("sparse", "results/{dataset}/tables/held_out_sparse_stage{stage}.tsv"),
        ),
        sides=at_stages("with_modes", "results/{dataset}/tables/left_right_stage{stage}.tsv"),
        consistency=at_stages(
            "with_modes", "results/{dataset}/tables/consistency_modes_stage{stage}.tsv"
        ),
    output:
        claims=reported("results/{dataset}/claims.tsv", "lineage_claims", "Claims"),
    log:
        "results/{dataset}/logs/lineage_claims.log",
    params:
        **step("lineage.claims", "shuffles.alpha"),
