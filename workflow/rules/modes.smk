# The search runs twice: on the data, and on data simulated from its result.
wildcard_constraints:
    origin="(?:resimulated_)?",


use rule lineage_step as covariance_draws with:
    input:
        unpack(cell_files),
        expression="results/{dataset}/stage{stage}/{origin}zygotic.npz",
    output:
        penalties="results/{dataset}/tables/{origin}penalties_stage{stage}.tsv",
        draws="results/{dataset}/stage{stage}/{origin}covariances.npy",
    log:
        "results/{dataset}/logs/covariance_draws/{origin}{stage}.log",
    params:
        **step("lineage.covariance_draws", "covariances", *PENALTY_KEYS, "copies", "seed"),


use rule lineage_step as hypotheses with:
    input:
        unpack(cell_files),
        draws="results/{dataset}/stage{stage}/covariances.npy",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        scores=reported("results/{dataset}/tables/hypotheses_stage{stage}.tsv", "table"),
        covariances="results/{dataset}/tables/covariances_stage{stage}.tsv",
        matrices="results/{dataset}/tables/model_matrices_stage{stage}.tsv",
        held_out="results/{dataset}/tables/held_out_hypotheses_stage{stage}.tsv",
        estimates="results/{dataset}/tables/hypothesis_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/hypotheses/{stage}.log",
    params:
        **step("lineage.hypotheses", "held_out.folds", "copies", "seed"),


use rule lineage_step as penalised_fits with:
    input:
        unpack(placed_cell_files),
        draws="results/{dataset}/stage{stage}/{origin}covariances.npy",
        penalties="results/{dataset}/tables/{origin}penalties_stage{stage}.tsv",
    output:
        fits="results/{dataset}/stage{stage}/{origin}fits/{batch,\\d+}.npz",
    log:
        "results/{dataset}/logs/penalised_fits/{origin}{stage}-{batch}.log",
    resources:
        **needs(minutes=30),
    params:
        **step("lineage.penalised_fits", "sparse.draws_per_batch", "copies"),


use rule lineage_step as sparse_model with:
    input:
        unpack(placed_cell_files),
        draws="results/{dataset}/stage{stage}/{origin}covariances.npy",
        fits=each("results/{dataset}/stage{stage}/{origin}fits/{batch}.npz", batch=fit_batches),
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        model="results/{dataset}/stage{stage}/{origin}model.npz",
        summary="results/{dataset}/tables/{origin}sparse_model_stage{stage}.tsv",
        ranking=reported("results/{dataset}/tables/{origin}ranking_stage{stage}.tsv", "table"),
        growth="results/{dataset}/tables/{origin}model_growth_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/sparse_model/{origin}{stage}.log",
    params:
        **step("lineage.sparse_model", *CHOICE_KEYS, "copies"),


use rule lineage_step as collective_modes with:
    input:
        unpack(placed_cell_files),
        model="results/{dataset}/stage{stage}/model.npz",
        positions="results/{dataset}/stage{stage}/positions.tsv",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        edges="results/{dataset}/tables/interactions_stage{stage}.tsv",
        shares=reported("results/{dataset}/tables/mode_shares_stage{stage}.tsv", "table"),
        patterns="results/{dataset}/tables/mode_patterns_stage{stage}.tsv",
        genes="results/{dataset}/tables/mode_genes_stage{stage}.tsv",
        overlaps="results/{dataset}/tables/mode_axes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/collective_modes/{stage}.log",
    params:
        **step("lineage.collective_modes", "modes.count", "sides", "copies"),


use rule lineage_step as resimulate with:
    input:
        unpack(placed_cell_files),
        model="results/{dataset}/stage{stage}/model.npz",
    output:
        zygotic="results/{dataset}/stage{stage}/resimulated_zygotic.npz",
    log:
        "results/{dataset}/logs/resimulate/{stage}.log",
    params:
        **step("lineage.resimulate", "copies", "seed"),


use rule lineage_step as self_consistency with:
    input:
        unpack(placed_cell_files),
        model="results/{dataset}/stage{stage}/model.npz",
        again="results/{dataset}/stage{stage}/resimulated_model.npz",
        signal="results/{dataset}/tables/signal_stage{stage}.tsv",
    output:
        ranks="results/{dataset}/tables/consistency_terms_stage{stage}.tsv",
        overlaps="results/{dataset}/tables/consistency_modes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/self_consistency/{stage}.log",
    params:
        **step("lineage.self_consistency", "modes.count", "copies", "seed"),
