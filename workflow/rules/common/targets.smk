# What the default target builds for a dataset, and what it leaves out.

from typing import NamedTuple

from snakemake.exceptions import IncompleteCheckpointException


class Skipped(NamedTuple):
    analysis: str
    reason: str


TARGET_GROUPS = []


def default_targets(kind):
    """Registers a generator that takes a dataset's name and yields paths or `Skipped`."""

    def register(group):
        TARGET_GROUPS.append(
            lambda dataset: list(group(dataset)) if DATASETS[dataset]["kind"] == kind else []
        )
        return group

    return register


def target_inputs():
    """One input function per group, so that a group's checkpoint holds back no other group."""

    def paths(group):
        return lambda wildcards: [
            target for target in group(wildcards.dataset) if not isinstance(target, Skipped)
        ]

    return [paths(group) for group in TARGET_GROUPS]


def summary_params():
    """Params for the summary step, whose settings are the whole config and what was skipped."""
    params = step("summary")

    def settings(wildcards):
        try:
            targets = [target for group in TARGET_GROUPS for target in group(wildcards.dataset)]
        except IncompleteCheckpointException:
            targets = []  # asked again once the checkpoint has run
        skipped = [list(target) for target in targets if isinstance(target, Skipped)]
        return dict(skipped=skipped, dataset=DATASETS[wildcards.dataset])

    def job(wildcards, input, output, threads):
        description = json.loads(params["job"](wildcards, input, output, threads))
        return json.dumps(description | dict(settings=settings(wildcards)))

    return params | dict(settings=settings, job=job)
