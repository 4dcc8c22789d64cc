rule tokenize:
    input:
        counts="results/{dataset}/counts.h5ad",
        cells="results/{dataset}/qc/cells.tsv",
        genes="results/{dataset}/qc/genes.tsv",
        pretrained=source("pretrained"),
    output:
        tokens=directory("results/{dataset}/tokens"),
        coverage="results/{dataset}/tables/vocabulary_coverage.tsv",
    log:
        "results/{dataset}/logs/tokenize.log",
    benchmark:
        "results/{dataset}/benchmarks/tokenize.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(memory_gb=3, streams=True),
    params:
        **step("atlas.tokenize", "tokens"),
    shell:
        RUN_STEP


rule search:
    input:
        tokens="results/{dataset}/tokens",
    output:
        trials="results/{dataset}/tables/search.tsv",
        best="results/{dataset}/search/best.json",
    log:
        "results/{dataset}/logs/search.log",
    benchmark:
        "results/{dataset}/benchmarks/search.tsv"
    wildcard_constraints:
        dataset=TRAINED,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=8, minutes=480, gpu=True),
    params:
        **step("atlas.search", *SEARCH_KEYS, "seed", "device"),
    shell:
        RUN_STEP


rule train:
    input:
        tokens="results/{dataset}/tokens",
        best=best_trial,
    output:
        model=directory("results/{dataset}/model"),
        curve="results/{dataset}/tables/training_curve.tsv",
    log:
        "results/{dataset}/logs/train.log",
    benchmark:
        "results/{dataset}/benchmarks/train.tsv"
    wildcard_constraints:
        dataset=TRAINED,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **step("atlas.train", "model", "training", "seed", "device"),
    shell:
        RUN_STEP


rule adopt_model:
    input:
        pretrained=source("pretrained"),
        tokens="results/{dataset}/tokens",
    output:
        model=directory("results/{dataset}/model"),
    log:
        "results/{dataset}/logs/adopt_model.log",
    benchmark:
        "results/{dataset}/benchmarks/adopt_model.tsv"
    wildcard_constraints:
        dataset=PRETRAINED,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.adopt_model"),
    shell:
        RUN_STEP


rule model_quality:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
    output:
        quality=reported("results/{dataset}/tables/model_quality.tsv", "table"),
    log:
        "results/{dataset}/logs/model_quality.log",
    benchmark:
        "results/{dataset}/benchmarks/model_quality.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, gpu=True),
    params:
        **step("atlas.model_quality", "training.held_out", "training.mask_share", "seed", "device"),
    shell:
        RUN_STEP


checkpoint judge_model:
    input:
        quality="results/{dataset}/tables/model_quality.tsv",
    output:
        verdict="results/{dataset}/gate/verdict.json",
    log:
        "results/{dataset}/logs/judge_model.log",
    benchmark:
        "results/{dataset}/benchmarks/judge_model.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.judge_model", "gate", "pretrained", "training.start"),
    shell:
        RUN_STEP


rule accept_model:
    input:
        verdict="results/{dataset}/gate/verdict.json",
        figure=figure_if_refused,
    output:
        accepted="results/{dataset}/gate/accepted",
    log:
        "results/{dataset}/logs/accept_model.log",
    benchmark:
        "results/{dataset}/benchmarks/accept_model.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.accept_model"),
    shell:
        RUN_STEP


rule training_figure:
    input:
        quality="results/{dataset}/tables/model_quality.tsv",
        curve=training_curve,
    output:
        **figure_files("training", caption="training"),
    log:
        "results/{dataset}/logs/training_figure.log",
    benchmark:
        "results/{dataset}/benchmarks/training_figure.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **figure("training"),
    shell:
        RUN_STEP


rule embed_cells:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        gate=gate,
    output:
        embeddings="results/{dataset}/embeddings/cells.npz",
    log:
        "results/{dataset}/logs/embed_cells.log",
    benchmark:
        "results/{dataset}/benchmarks/embed_cells.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=4, minutes=30, gpu=True),
    params:
        **step("atlas.embed_cells", "inference", "device"),
    shell:
        RUN_STEP


rule annotate_embeddings:
    input:
        embeddings="results/{dataset}/embeddings/cells.npz",
        cells="results/{dataset}/tables/cells.tsv",
    output:
        embeddings="results/{dataset}/cell_embeddings.h5ad",
    log:
        "results/{dataset}/logs/annotate_embeddings.log",
    benchmark:
        "results/{dataset}/benchmarks/annotate_embeddings.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.annotate_embeddings"),
    shell:
        RUN_STEP


rule attention:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        cells="results/{dataset}/tables/cells.tsv",
        gate=gate,
    output:
        attention="results/{dataset}/attention/{stage}.npz",
    log:
        "results/{dataset}/logs/attention/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/attention/{stage}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("torch")
    threads: model_threads
    resources:
        **needs(memory_gb=6, minutes=60, gpu=True),
    params:
        **step("atlas.attention", "stages", "attention.min_occurrences", "inference", "device"),
    shell:
        RUN_STEP


rule attention_network:
    input:
        attention="results/{dataset}/attention/{stage}.npz",
    output:
        edges="results/{dataset}/networks/{stage}.tsv",
    log:
        "results/{dataset}/logs/attention_network/{stage}.log",
    benchmark:
        "results/{dataset}/benchmarks/attention_network/{stage}.tsv"
    wildcard_constraints:
        dataset=ATLASES,
    conda:
        env("science")
    resources:
        **needs(),
    params:
        **step("atlas.attention_network", "attention.edges_per_gene"),
    shell:
        RUN_STEP
