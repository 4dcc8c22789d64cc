# A lineage's stages, which only its data can tell, and what the default target builds for each.

LINEAGE_STAGES = launcher_module("lineage/stages.py")
read_rows = LINEAGE_STAGES["read_rows"]
PAPER_CLAIMS = "collective_modes_claims.tsv"
# Rules name only the keys that they use, so that a change to another reruns nothing.
PENALTY_KEYS = ("sparse.penalties", "sparse.terms_at_weakest")
CHOICE_KEYS = ("sparse.twin_cosine", "sparse.eta", "sparse.largest_model")
SPARSE_KEYS = (*PENALTY_KEYS, *CHOICE_KEYS, "sparse.draws_again")
MODE_KEYS = ("modes.count", "held_out.folds", "shuffles.alpha")
POWER_KEYS = ("power.datasets", "power.searches", "power.draws", "power.variances", "shuffles")


def stages_of(dataset):
    return LINEAGE_STAGES["Stages"](
        DATASETS[dataset],
        lambda: read_rows(checkpoints.list_embryos.get(dataset=dataset).output.embryos),
        lambda: read_rows(checkpoints.plan_stages.get(dataset=dataset).output.plan),
    )


def at_stages(which, pattern):
    """A file at each of the stages that this method of `Stages` lists."""
    return each(pattern, stage=lambda dataset: getattr(stages_of(dataset), which)())


def counted_stages(dataset):
    """Those at which the paper counts cell types."""
    rows = read_rows(resource(PAPER_CLAIMS))
    claimed = {row["stage"] for row in rows if row["measure"] == "cell types"}
    return [stage for stage in stages_of(dataset).analysed() if str(stage) in claimed]


def geometry_file(key, table):
    """The user's file for this key, or else the built-in geometry's table."""

    def path(wildcards):
        is_built_in = DATASETS[wildcards.dataset]["geometry"] == "ascidian"
        if is_built_in and (key == "geometry" or not has_source(wildcards.dataset, key)):
            return shipped(f"ascidian_{table}.tsv")(wildcards)
        return source_path(wildcards.dataset, key)

    return path


def cell_files(wildcards):
    """A stage's cells, with their positions if they have any."""
    folder = f"results/{wildcards.dataset}/stage{wildcards.stage}"
    files = dict(zygotic=f"{folder}/zygotic.npz")
    if int(wildcards.stage) in stages_of(wildcards.dataset).placed():
        files |= dict(geometry=f"{folder}/geometry.tsv", placement=f"{folder}/placement.tsv")
    return files


def placed_cell_files(wildcards):
    row = stages_of(wildcards.dataset).plan().get(int(wildcards.stage))
    if reason := row["unplaced"] if row else "it is not among the analysed stages":
        raise WorkflowError(f"Stage {wildcards.stage} has no sparse model, because {reason}.")
    return cell_files(wildcards)


def fit_batches(dataset):
    draws, size = setting(dataset, "covariances.draws"), setting(dataset, "sparse.draws_per_batch")
    return range(-(-draws // size))


def true_model(wildcards):
    """The model that the power analysis simulates."""
    results = f"results/{wildcards.dataset}"
    if path := setting(wildcards.dataset, "power.model"):
        return dict(given=watched(wildcards.dataset, os.path.expanduser(path)))
    return dict(
        model=f"{results}/stage{wildcards.stage}/model.npz",
        signal=f"{results}/tables/signal_stage{wildcards.stage}.tsv",
    )


def together(*functions):
    return lambda wildcards: [path for paths in functions for path in paths(wildcards)]


@default_targets("lineage")
def lineage_input_targets(dataset):
    yield from ("validation.tsv", "counts.h5ad", "claims.tsv")
    if from_reads(dataset):
        yield from figures("mapping")
    yield from source_record(dataset)


@default_targets("lineage")
def cell_type_targets(dataset):
    stages = stages_of(dataset)
    if not stages.analysed():
        yield Skipped("Cell types", "No cell is from a stage after `reference_stage`.")
        yield Skipped("Figures 4 to 7", "no stage has cell types")
    for stage in stages.analysed():
        suffix = "" if [stage] == stages.featured() else f"_stage{stage}"
        yield from figures(f"fig1{suffix}", f"fig2{suffix}", "fig4")


@default_targets("lineage")
def model_targets(dataset):
    stages = stages_of(dataset)
    for outcome in stages.model_figures():
        yield from figures(outcome) if isinstance(outcome, str) else [Skipped(*outcome)]
    if stages.fitted():
        yield from figures("held_out")
