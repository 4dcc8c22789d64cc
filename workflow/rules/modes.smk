use rule lineage_step as hypotheses with:
    input:
        unpack(cell_files),
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        draws="results/{dataset}/stage{stage}/covariances.npy",
        penalties="results/{dataset}/tables/penalties_stage{stage}.tsv",
        scores=reported("results/{dataset}/tables/hypotheses_stage{stage}.tsv", "table"),
        covariances="results/{dataset}/tables/covariances_stage{stage}.tsv",
        matrices="results/{dataset}/tables/model_matrices_stage{stage}.tsv",
        held_out="results/{dataset}/tables/held_out_hypotheses_stage{stage}.tsv",
        likelihoods="results/{dataset}/tables/held_out_likelihoods_stage{stage}.tsv",
        estimates="results/{dataset}/tables/hypothesis_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/hypotheses/{stage}.log",
    params:
        **in_turn(
            step("lineage.covariance_draws", "covariances", *PENALTY_KEYS, "copies", "seed"),
            step(
                "lineage.hypotheses", "held_out.folds", "copies", "seed", reads=dict(draws="draws")
            ),
        ),


use rule lineage_step as penalised_fits with:
    input:
        unpack(placed_cell_files),
        draws="results/{dataset}/stage{stage}/covariances.npy",
        penalties="results/{dataset}/tables/penalties_stage{stage}.tsv",
    output:
        fits="results/{dataset}/stage{stage}/fits/{batch,\\d+}.npz",
    log:
        "results/{dataset}/logs/penalised_fits/{stage}-{batch}.log",
    resources:
        **needs(minutes=30),
    params:
        **step("lineage.penalised_fits", "sparse.draws_per_batch", "copies"),


use rule lineage_step as sparse_model with:
    input:
        unpack(placed_cell_files),
        draws="results/{dataset}/stage{stage}/covariances.npy",
        fits=each("results/{dataset}/stage{stage}/fits/{batch}.npz", batch=fit_batches),
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        model="results/{dataset}/stage{stage}/model.npz",
        summary="results/{dataset}/tables/sparse_model_stage{stage}.tsv",
        ranking=reported("results/{dataset}/tables/ranking_stage{stage}.tsv", "table"),
        edges="results/{dataset}/tables/interactions_stage{stage}.tsv",
        growth="results/{dataset}/tables/model_growth_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/sparse_model/{stage}.log",
    params:
        **step("lineage.sparse_model", *CHOICE_KEYS, "copies"),


use rule lineage_step as collective_modes with:
    input:
        unpack(placed_cell_files),
        positions="results/{dataset}/stage{stage}/positions.tsv",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        shares=reported("results/{dataset}/tables/mode_shares_stage{stage}.tsv", "table"),
        patterns="results/{dataset}/tables/mode_patterns_stage{stage}.tsv",
        genes="results/{dataset}/tables/mode_genes_stage{stage}.tsv",
        overlaps="results/{dataset}/tables/mode_axes_stage{stage}.tsv",
        contacts="results/{dataset}/tables/mode_contacts_stage{stage}.tsv",
        sides="results/{dataset}/tables/left_right_stage{stage}.tsv",
        estimates="results/{dataset}/tables/mode_estimates_stage{stage}.tsv",
        consistency="results/{dataset}/tables/consistency_modes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/collective_modes/{stage}.log",
    resources:
        **needs(minutes=30),
    params:
        **step("lineage.collective_modes", *MODE_KEYS, "sides", "copies", "seed"),


use rule lineage_step as self_consistency with:
    input:
        unpack(placed_cell_files),
        model="results/{dataset}/stage{stage}/model.npz",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        ranks="results/{dataset}/tables/consistency_terms_stage{stage}.tsv",
        ranking="results/{dataset}/tables/resimulated_ranking_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/self_consistency/{stage}.log",
    resources:
        **needs(minutes=30),
    params:
        **step("lineage.self_consistency", *SPARSE_KEYS, "copies", "seed"),
