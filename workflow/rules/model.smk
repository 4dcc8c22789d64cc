# What the search reads but does not choose, so that a longer final training does not repeat it.
SEARCH_KEYS = """search.trials search.epochs search.cells search.space model.attention_dropout
    training.warmup training.clip_norm training.mask_share training.held_out training.start
    training.start_rank training.task training.effort training.mixed_precision training.compile""".split()
# What a stored model remembers for Python's `load`. None of it shapes the training.
USE_KEYS = "preset layer gene_names spike_ins round_counts qc inference".split()
LOSS_KEYS = ["training.held_out", "training.mask_share", "seed", "device"]
GATE_KEYS = ["gate", "pretrained", "training.start"]


use rule atlas_step as qc with:
    input:
        counts="results/{dataset}/counts.h5ad",
    output:
        cells="results/{dataset}/qc/cells.tsv",
        genes="results/{dataset}/qc/genes.tsv",
        steps=reported("results/{dataset}/tables/qc_steps.tsv", "table"),
    log:
        "results/{dataset}/logs/qc.log",
    priority: LONG_CHAIN
    resources:
        **needs(memory_gb=2, streams=True),
    params:
        **step("model.qc", "qc", "published"),


use rule atlas_step as tokenize with:
    input:
        counts="results/{dataset}/counts.h5ad",
        cells="results/{dataset}/qc/cells.tsv",
        genes="results/{dataset}/qc/genes.tsv",
        pretrained=source("pretrained"),
        labels=when(BATCHES, "results/{dataset}/tables/cells.tsv"),
    output:
        tokens=directory("results/{dataset}/tokens"),
        coverage="results/{dataset}/tables/vocabulary_coverage.tsv",
    log:
        "results/{dataset}/logs/tokenize.log",
    priority: LONG_CHAIN
    resources:
        **needs(memory_gb=7, streams=True),
    params:
        **step("model.tokenize", "tokens", "training.task"),


use rule model_step as search with:
    input:
        tokens="results/{dataset}/tokens",
    output:
        trials="results/{dataset}/tables/search.tsv",
        best="results/{dataset}/search/best.json",
    log:
        "results/{dataset}/logs/search.log",
    wildcard_constraints:
        dataset=TRAINED,
    resources:
        **needs(memory_gb=8, minutes=480, gpu=True),
    params:
        **step("model.search", *SEARCH_KEYS, "seed", "device"),


use rule model_step as train with:
    input:
        tokens="results/{dataset}/tokens",
        best=when(BEST_TRIAL, "results/{dataset}/search/best.json"),
    output:
        model=directory("results/{dataset}/model"),
        curve="results/{dataset}/tables/training_curve.tsv",
    log:
        "results/{dataset}/logs/train.log",
    wildcard_constraints:
        dataset=TRAINED,
    priority: LONG_CHAIN
    resources:
        **needs(memory_gb=8, minutes=120, gpu=True),
    params:
        **with_untracked(
            step("model.train", "model", "training", "seed", "device"),
            lambda wildcards: {key: setting(wildcards.dataset, key) for key in USE_KEYS},
        ),


use rule any_step as adopt_model with:
    input:
        pretrained=source("pretrained"),
        tokens="results/{dataset}/tokens",
    output:
        model=directory("results/{dataset}/model"),
    log:
        "results/{dataset}/logs/adopt_model.log",
    wildcard_constraints:
        dataset=PRETRAINED,
    params:
        **step("model.adopt_model"),


use rule model_step as model_quality with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
    output:
        quality=reported("results/{dataset}/tables/model_quality.tsv", "table"),
        verdict="results/{dataset}/gate/verdict.json",
    log:
        "results/{dataset}/logs/model_quality.log",
    priority: LONG_CHAIN
    params:
        **in_turn(
            step("model.model_quality", *LOSS_KEYS),
            step("model.judge_model", *GATE_KEYS, reads=dict(quality="quality")),
        ),


use rule atlas_step as accept_model with:
    input:
        verdict="results/{dataset}/gate/verdict.json",
    output:
        accepted="results/{dataset}/gate/accepted",
    log:
        "results/{dataset}/logs/accept_model.log",
    priority: LONG_CHAIN
    params:
        **step("model.accept_model"),


use rule model_step as embed_cells with:
    input:
        model="results/{dataset}/model",
        tokens="results/{dataset}/tokens",
        gate="results/{dataset}/gate/accepted",
    output:
        embeddings="results/{dataset}/embeddings/cells.npz",
    log:
        "results/{dataset}/logs/embed_cells.log",
    params:
        **step("model.embed_cells", "inference", "device"),


use rule atlas_step as annotate_embeddings with:
    input:
        embeddings="results/{dataset}/embeddings/cells.npz",
        counts="results/{dataset}/counts.h5ad",
        cells="results/{dataset}/tables/cells.tsv",
    output:
        embeddings="results/{dataset}/cell_embeddings.h5ad",
    log:
        "results/{dataset}/logs/annotate_embeddings.log",
    params:
        **step("model.annotate_embeddings"),


use rule train as train_again with:
    input:
        tokens="results/{dataset}/tokens",
        best=when(BEST_TRIAL, "results/{dataset}/search/best.json"),
        gate="results/{dataset}/gate/accepted",
    output:
        model=directory("results/{dataset}/controls/seed{seed}/model"),
        curve="results/{dataset}/controls/seed{seed}/training_curve.tsv",
    log:
        "results/{dataset}/logs/train_again/{seed}.log",
    priority: LONG_CHAIN - 1
    params:
        **step("model.train", "model", "training", "device"),
