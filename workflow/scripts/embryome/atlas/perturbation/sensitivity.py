"""From trials to cells, embryos and stages. The embryo is the unit of replication."""

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.atlas.estimates import expanded_interval

GROUP = ["scheme", "size", "stage_order", "stage"]
MEASURES = ["impact", "control_impact", "excess", "n_masked", "degree", "control_degree"]
RESAMPLES = 10_000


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
