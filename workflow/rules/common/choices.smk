# Input functions for files that depend on a dataset's settings or data.

from typing import Callable, NamedTuple


class Need(NamedTuple):
    """What an analysis cannot do without, and what to say when a dataset lacks it."""

    is_met: Callable[[str], object]
    reason: str


def paths_of(files, wildcards):
    return files(wildcards) if callable(files) else files.format(**wildcards)


def each(pattern, **values_of):
    """One file for each value of a wildcard. Its function takes the dataset's name."""

    def paths(wildcards):
        values = {name: listed(wildcards.dataset) for name, listed in values_of.items()}
        return expand(pattern, **dict(wildcards.items()) | values)

    return paths


def when(need, files):
    """The files, or none if the dataset lacks what they need."""
    return lambda wildcards: paths_of(files, wildcards) if need.is_met(wildcards.dataset) else []


def given(need, files):
    """The files, or an error if the dataset lacks what they need."""

    def paths(wildcards):
        if not need.is_met(wildcards.dataset):
            raise WorkflowError(f"{wildcards.dataset}: this cannot be built. {need.reason}")
        return paths_of(files, wildcards)

    return paths


def setting(dataset, key):
    return functools.reduce(dict.get, key.split("."), DATASETS[dataset])


def has_setting(key, reason=None):
    return Need(lambda dataset: setting(dataset, key), reason or f"The config names no `{key}`.")
