# What the default target builds for a dataset, and what it leaves out.

from snakemake.exceptions import IncompleteCheckpointException


class Skipped(NamedTuple):
    analysis: str
    reason: str


TARGET_GROUPS = []
VERSION = launcher_module("__init__.py")["__version__"]


def default_targets(kind):
    """Registers a generator that takes a dataset's name, and yields its paths or `Skipped`."""

    def register(group):
        TARGET_GROUPS.append(
            lambda dataset: list(group(dataset)) if DATASETS[dataset]["kind"] == kind else []
        )
        return group

    return register


def figures(*names):
    return [f"figures/{name}.{suffix}" for name in names for suffix in ("pdf", "png")]


def target_inputs(dataset=None):
    """One input function per group, so that a group's checkpoint holds back no other group."""

    def paths(group, wildcards):
        name = dataset or wildcards.dataset
        return [f"results/{name}/{path}" for path in group(name) if not isinstance(path, Skipped)]

    return [lambda wildcards, group=group: paths(group, wildcards) for group in TARGET_GROUPS]


def everything():
    """Each target by name, since Snakemake would not rebuild a deleted file behind the summary."""
    return [paths for dataset in RUN for paths in target_inputs(dataset)]


def all_targets(dataset):
    return [target for group in TARGET_GROUPS for target in group(dataset)]


def skipped_among(targets):
    return [list(target) for target in targets if isinstance(target, Skipped)]


def pictures_among(targets):
    return [*dict.fromkeys(path for path in targets if str(path).endswith(".png"))]


def summary_params():
    """Params for the summary step, whose settings are the whole config and what was skipped."""

    def settings(wildcards):
        try:
            skipped = skipped_among(all_targets(wildcards.dataset))
        except IncompleteCheckpointException:
            skipped = []  # asked again once the checkpoint has run
        return dict(skipped=skipped, dataset=DATASETS[wildcards.dataset], version=VERSION)

    return with_untracked(step("summary"), settings) | dict(settings=settings)


HAS_COUNTS = Need(lambda dataset: not from_reads(dataset), "Its reads must be aligned first.")


def plan_settings(wildcards):
    """Only an atlas's targets are known before its data is analysed."""
    settings = DATASETS[wildcards.dataset]
    targets = all_targets(wildcards.dataset) if settings["kind"] == "atlas" else []
    return dict(
        dataset=settings,
        cores=workflow.cores,
        skipped=skipped_among(targets),
        figures=[Path(path).stem for path in pictures_among(targets)],
    )


def default_figures(wildcards):
    pictures = pictures_among(all_targets(wildcards.dataset))
    return [f"results/{wildcards.dataset}/{path}" for path in pictures]


def report_tables(wildcards):
    """Only those of this config's analyses, so that a file left by another is never shown."""
    dataset = wildcards.dataset
    is_atlas = DATASETS[dataset]["kind"] == "atlas"
    tables = (atlas_report_tables if is_atlas else lineage_report_tables)(dataset)
    return {
        f"table_{name}": [f"results/{dataset}/{path}.tsv" for path in paths]
        for name, paths in (tables | dict(claims=["claims"])).items()
    }


def atlas_report_tables(dataset):
    names = {name: name for name in ("cells", "umap", "qc_steps", "model_quality")}
    if STAGES.is_met(dataset):
        names |= dict(programmes="programmes", activity="programme_activity")
        names |= dict(members="module_genes", courses="gene_courses")
    if KNOCKOUTS.is_met(dataset):
        names |= {name: name for name in ("knockouts", "knockout_summary")}
    return {key: [f"tables/{name}"] for key, name in names.items()} | dict(quality=["qc/cells"])


def lineage_report_tables(dataset):
    at = stages_of(dataset).drawn() if stages_of(dataset).fitted() else []
    modes = dict(shares="mode_shares", patterns="mode_patterns", mode_genes="mode_genes")
    return {
        **{name: [f"tables/{name}"] for name in ("embryos", "stage_plan")},
        **{key: [f"tables/{name}_stage{stage}" for stage in at] for key, name in modes.items()},
        "positions": [f"stage{stage}/positions" for stage in at],
    }
