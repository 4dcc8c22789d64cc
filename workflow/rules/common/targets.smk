# What the default target builds for a dataset, and what it leaves out.

from snakemake.exceptions import IncompleteCheckpointException


class Skipped(NamedTuple):
    analysis: str
    reason: str


TARGET_GROUPS = []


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


def summary_params():
    """Params for the summary step, whose settings are the whole config and what was skipped."""

    def settings(wildcards):
        try:
            targets = [target for group in TARGET_GROUPS for target in group(wildcards.dataset)]
        except IncompleteCheckpointException:
            targets = []  # asked again once the checkpoint has run
        skipped = [list(target) for target in targets if isinstance(target, Skipped)]
        return dict(skipped=skipped, dataset=DATASETS[wildcards.dataset])

    return with_untracked(step("summary"), settings) | dict(settings=settings)


def atlas_cell_table(wildcards):
    """Only the data tells whether an atlas records its embryos."""
    is_atlas = DATASETS[wildcards.dataset]["kind"] == "atlas"
    return f"results/{wildcards.dataset}/tables/cells.tsv" if is_atlas else []
