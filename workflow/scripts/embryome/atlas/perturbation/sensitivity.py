"""From trials to cells, embryos and stages. The embryo is the unit of replication."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.atlas.estimates import expanded_interval
from embryome.streams import stream

GROUP = ["scheme", "size", "stage_order", "stage"]
MEASURES = ["impact", "control_impact", "excess", "n_masked", "degree", "control_degree"]
RESAMPLES = 10_000


class Sensitivity(NamedTuple):
    cells: pd.DataFrame
    embryos: pd.DataFrame
    stages: pd.DataFrame


def embryo_interval(values: Floats, *, rng: np.random.Generator) -> tuple[float, float]:
    """A 95% bootstrap interval of the mean, or NaN with under three embryos."""
    means = rng.choice(values, (RESAMPLES, len(values))).mean(axis=1)
    return expanded_interval(means, embryos=len(values))


def by_cell(trials: pd.DataFrame) -> pd.DataFrame:
    trials = trials.assign(excess=trials["impact"] - trials["control_impact"])
    groups = trials.groupby([*GROUP, "embryo", "cell"])
    return groups[MEASURES].mean().assign(n_trials=groups.size()).reset_index()


def by_embryo(cells: pd.DataFrame) -> pd.DataFrame:
    groups = cells.groupby([*GROUP, "embryo"])
    return groups[MEASURES].mean().assign(n_cells=groups.size()).reset_index()


def by_stage(embryos: pd.DataFrame, *, rng: np.random.Generator) -> pd.DataFrame:
    """Each embryo counts once, however many cells it gave."""
    groups = embryos.groupby(GROUP)
    stages = groups[MEASURES].mean()
    for measure in ("impact", "excess"):
        intervals = [embryo_interval(values.to_numpy(), rng=rng) for _, values in groups[measure]]
        stages[f"{measure}_low"], stages[f"{measure}_high"] = np.reshape(intervals, (-1, 2)).T
    return stages.assign(n_embryos=groups.size(), n_cells=groups["n_cells"].sum()).reset_index()


def sensitivity(trials: pd.DataFrame, *, seed: int) -> Sensitivity:
    """The impact of measured trials, and its excess over each scheme's own control."""
    cells = by_cell(trials)
    embryos = by_embryo(cells)
    rng = stream(seed, "atlas.summarise_perturbations")
    return Sensitivity(cells, embryos, by_stage(embryos, rng=rng))


def against_ranks(trials: pd.DataFrame) -> pd.DataFrame:
    targeted = trials.dropna(subset="rank_impact")
    return targeted.assign(control_impact=targeted["rank_impact"])


def sensitivity_by_rank(trials: pd.DataFrame, *, seed: int) -> Sensitivity:
    """The same for the targeted schemes, against the genes at the nearest ranks."""
    cells = by_cell(against_ranks(trials))
    embryos = by_embryo(cells)
    stages = by_stage(embryos, rng=stream(seed, "atlas.summarise_by_rank"))
    return Sensitivity(*(part.drop(columns="control_degree") for part in (cells, embryos, stages)))
