rule type_counts:
    input:
        expression=rules.expression.output.expression,
        cell_types=rules.cell_types.output.cell_types,
    output:
        estimates="results/{dataset}/tables/type_count_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/type_counts/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/type_counts/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(minutes=60),
    params:
        **step("lineage.type_counts", "held_out.folds", "cell_types", "sides", "copies", "seed"),
    shell:
        RUN_STEP


rule signal_sizes:
    input:
        zygotic=rules.components.output.zygotic,
        maternal=rules.components.output.maternal,
        summary=rules.components.output.summary,
    output:
        estimates="results/{dataset}/tables/signal_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/signal_sizes/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/signal_sizes/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.signal_sizes", "held_out.folds", "seed"),
    shell:
        RUN_STEP


rule held_out_hypotheses:
    input:
        unpack(layout_files),
        scores=rules.hypotheses.output.scores,
    output:
        held_out="results/{dataset}/tables/held_out_hypotheses_stage{stage}.tsv",
        estimates="results/{dataset}/tables/hypothesis_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/held_out_hypotheses/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/held_out_hypotheses/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.held_out_hypotheses", "held_out.folds", "copies", "seed"),
    shell:
        RUN_STEP


rule held_out_sparse:
    input:
        unpack(placed_layout_files),
        model="results/{dataset}/stage{stage}/model.npz",
        growth="results/{dataset}/tables/model_growth_stage{stage}.tsv",
        penalties="results/{dataset}/tables/penalties_stage{stage}.tsv",
        positions=rules.stage_geometry.output.positions,
        signal=rules.shuffle_tests.output.signal,
    output:
        held_out="results/{dataset}/tables/held_out_sparse_stage{stage}.tsv",
        estimates="results/{dataset}/tables/sparse_estimates_stage{stage}.tsv",
    log:
        "results/{dataset}/logs/held_out_sparse/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/held_out_sparse/{stage}.tsv"
    wildcard_constraints:
        stage=r"\d+",
    conda:
        env("science")
    resources:
        **needs(minutes=60),
    params:
        **step(
            "lineage.held_out_sparse",
            "held_out",
            "sparse.twin_cosine",
            "sparse.eta",
            "sparse.largest_model",
            "modes.count",
            "sides",
            "copies",
            "seed",
        ),
    shell:
        RUN_STEP


rule lineage_claims:
    input:
        paper=PAPER_CLAIMS,
        signal=at_stages(rules.shuffle_tests.output.signal, analysed_stages),
        classes=at_stages(rules.gene_classes.output.summary, analysed_stages),
        components=at_stages(rules.components.output.summary, analysed_stages),
        tests=at_stages(rules.shuffle_tests.output.tests, analysed_stages),
        estimates=estimate_tables,
        held_out=held_out_tables,
        consistency=at_stages(rules.self_consistency.output.overlaps, sparse_stages),
    output:
        claims=reported("results/{dataset}/claims.tsv", "lineage_claims", "Claims"),
    log:
        "results/{dataset}/logs/lineage_claims.log",
    benchmark:
        "results/{dataset}/benchmarks/lineage_claims.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("lineage.claims", "shuffles.alpha"),
    shell:
        RUN_STEP


rule draw_held_out:
    input:
        held_out=held_out_tables,
    output:
        **figure_files("held_out", caption="held_out"),
    log:
        "results/{dataset}/logs/draw_held_out.log",
    benchmark:
        "results/{dataset}/benchmarks/draw_held_out.tsv"
    wildcard_constraints:
        dataset=LINEAGES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("held_out"),
    shell:
        RUN_STEP
