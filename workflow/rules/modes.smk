# The search runs twice: on the data, and on data simulated from its result.
wildcard_constraints:
    origin="(?:resimulated_)?",


rule covariance_draws:
    input:
        zygotic="results/{dataset}/stage{stage}/{origin}zygotic.npz",
    output:
        draws="results/{dataset}/stage{stage}/{origin}covariances.npy",
    log:
        "results/{dataset}/logs/covariance_draws/{origin}{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/covariance_draws/{origin}{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.covariance_draws", "covariances", "seed"),
    shell:
        RUN_STEP


rule hypotheses:
    input:
        unpack(layout_files),
        draws="results/{dataset}/stage{stage}/covariances.npy",
        signal=rules.shuffle_tests.output.signal,
    output:
        scores=reported("results/{dataset}/tables/hypotheses_stage{stage}.tsv", "table"),
        covariances="results/{dataset}/tables/covariances_stage{stage}.tsv",
        matrices="results/{dataset}/tables/model_matrices_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/hypotheses/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/hypotheses/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.hypotheses", "copies"),
    shell:
        RUN_STEP


rule penalty_grid:
    input:
        unpack(placed_layout_files),
        draws=rules.covariance_draws.output.draws,
    output:
        penalties="results/{dataset}/tables/{origin}penalties_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/penalty_grid/{origin}{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/penalty_grid/{origin}{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.penalty_grid", "sparse.penalties", "sparse.terms_at_weakest", "copies"),
    shell:
        RUN_STEP


rule penalised_fits:
    input:
        unpack(placed_layout_files),
        draws=rules.covariance_draws.output.draws,
        penalties=rules.penalty_grid.output.penalties,
    output:
        fits="results/{dataset}/stage{stage}/{origin}fits/{batch,\\d+}.npz",
    log:
        "results/{dataset}/logs/penalised_fits/{origin}{stage}-{batch}.log",
    benchmark:
        "results/{dataset}/benchmarks/penalised_fits/{origin}{stage}-{batch}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(minutes=30),
    params:
        **step("lineage.penalised_fits", "sparse.draws_per_batch", "copies"),
    shell:
        RUN_STEP


rule sparse_model:
    input:
        unpack(placed_layout_files),
        draws=rules.covariance_draws.output.draws,
        fits=fit_batches,
        signal=rules.shuffle_tests.output.signal,
    output:
        model="results/{dataset}/stage{stage}/{origin}model.npz",
        summary="results/{dataset}/tables/{origin}sparse_model_stage{stage}.tsv",
        ranking=reported("results/{dataset}/tables/{origin}ranking_stage{stage}.tsv", "table"),
        growth="results/{dataset}/tables/{origin}model_growth_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/sparse_model/{origin}{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/sparse_model/{origin}{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step(
            "lineage.sparse_model",
            "sparse.twin_cosine",
            "sparse.eta",
            "sparse.largest_model",
            "copies",
        ),
    shell:
        RUN_STEP


rule collective_modes:
    input:
        unpack(placed_layout_files),
        model="results/{dataset}/stage{stage}/model.npz",
        positions=rules.stage_geometry.output.positions,
        signal=rules.shuffle_tests.output.signal,
    output:
        edges="results/{dataset}/tables/interactions_stage{stage}.tsv",
        shares=reported("results/{dataset}/tables/mode_shares_stage{stage}.tsv", "table"),
        patterns="results/{dataset}/tables/mode_patterns_stage{stage}.tsv",
        genes="results/{dataset}/tables/mode_genes_stage{stage}.tsv",
        overlaps="results/{dataset}/tables/mode_axes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/collective_modes/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/collective_modes/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.collective_modes", "modes.count", "sides", "copies"),
    shell:
        RUN_STEP


rule resimulate:
    input:
        unpack(placed_layout_files),
        model="results/{dataset}/stage{stage}/model.npz",
    output:
        zygotic="results/{dataset}/stage{stage}/resimulated_zygotic.npz",
    log:
        "results/{dataset}/logs/resimulate/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/resimulate/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.resimulate", "copies", "seed"),
    shell:
        RUN_STEP


rule self_consistency:
    input:
        unpack(placed_layout_files),
        model="results/{dataset}/stage{stage}/model.npz",
        again="results/{dataset}/stage{stage}/resimulated_model.npz",
        signal=rules.shuffle_tests.output.signal,
    output:
        ranks="results/{dataset}/tables/consistency_terms_stage{stage}.tsv",
        overlaps="results/{dataset}/tables/consistency_modes_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/self_consistency/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/self_consistency/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.self_consistency", "modes.count", "copies", "seed"),
    shell:
        RUN_STEP


rule draw_model_structure:
    input:
        scores=at_stages(rules.hypotheses.output.scores, main_stage),
        covariances=at_stages(rules.hypotheses.output.covariances, main_stage),
        matrices=at_stages(rules.hypotheses.output.matrices, main_stage),
    output:
        **figure_files("fig5", caption="model_structure"),
    log:
        "results/{dataset}/logs/draw_model_structure.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_model_structure.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("model_structure"),
    shell:
        RUN_STEP


rule draw_hypotheses:
    input:
        scores=at_stages(rules.hypotheses.output.scores, stages_to_fit),
        covariances=at_stages(rules.hypotheses.output.covariances, stages_to_fit),
    output:
        **figure_files("fig6", caption="hypotheses"),
    log:
        "results/{dataset}/logs/draw_hypotheses.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_hypotheses.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("hypotheses"),
    shell:
        RUN_STEP


rule draw_modes:
    input:
        unpack(lambda wildcards: mode_tables(wildcards.dataset, *main_stage(wildcards.dataset))),
    output:
        **figure_files("fig7", caption="modes"),
    log:
        "results/{dataset}/logs/draw_modes.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_modes.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("modes"),
    shell:
        RUN_STEP


rule draw_stage_modes:
    input:
        unpack(lambda wildcards: mode_tables(wildcards.dataset, wildcards.stage)),
    output:
        **figure_files("fig7_stage{stage}", caption="modes"),
    log:
        "results/{dataset}/logs/draw_stage_modes/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_stage_modes/{stage}.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("modes"),
    shell:
        RUN_STEP


rule draw_self_consistency:
    input:
        ranks=rules.self_consistency.output.ranks,
        overlaps=rules.self_consistency.output.overlaps,
    output:
        **figure_files("self_consistency_stage{stage}", caption="self_consistency"),
    log:
        "results/{dataset}/logs/draw_self_consistency/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_self_consistency/{stage}.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("self_consistency"),
    shell:
        RUN_STEP
