# Which model an atlas uses, and whether it may be used.

TRAINED = datasets_where(lambda s: s["kind"] == "atlas" and not s["pretrained"])
PRETRAINED = datasets_where(lambda s: s["kind"] == "atlas" and s["pretrained"])
# What the search reads but does not choose, so that a longer final training does not repeat it.
SEARCH_KEYS = """search.trials search.epochs search.cells search.space model.attention_dropout
    training.warmup training.clip_norm training.mask_share training.held_out training.start
    training.start_rank training.anchor training.mixed_precision training.compile""".split()


def atlas_stages(dataset):
    return list(DATASETS[dataset]["stages"] or {})


def model_threads(wildcards):
    return DATASETS[wildcards.dataset]["model_threads"]


def best_trial(wildcards):
    is_used = DATASETS[wildcards.dataset]["search"]["use_best"]
    return f"results/{wildcards.dataset}/search/best.json" if is_used else []


def training_curve(wildcards):
    is_trained = not DATASETS[wildcards.dataset]["pretrained"]
    return f"results/{wildcards.dataset}/tables/training_curve.tsv" if is_trained else []


def model_passed(dataset):
    verdict = checkpoints.judge_model.get(dataset=dataset).output.verdict
    return json.loads(Path(verdict).read_text())["passed"]


def gate(wildcards):
    """An input that only a model that passed can give.

    Not `ancient`, which would hide a changed setting downstream whenever the gate reruns too.
    """
    return f"results/{wildcards.dataset}/gate/accepted"


def figure_if_refused(wildcards):
    """The run is about to stop, so first draw what shows why."""
    figure = f"results/{wildcards.dataset}/figures/training.png"
    return [] if model_passed(wildcards.dataset) else figure


@default_targets("atlas")
def model_targets(dataset):
    yield f"results/{dataset}/figures/training.png"
    yield f"results/{dataset}/cell_embeddings.h5ad"
