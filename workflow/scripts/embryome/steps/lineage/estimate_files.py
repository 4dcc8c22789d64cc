"""What the steps that leave embryos out share: their folds, and their table of intervals."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from embryome.arrays import Bools
from embryome.lineage.modes.held_out import CrossValidation
from embryome.lineage.variation.effect_sizes import Estimate
from embryome.lineage.variation.jackknife import usable_folds
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import remove_types_and_time
from embryome.steps.job import Job

HELD_OUT = ["eta_held_out", "eta_between_held_out"]


def stage_folds(job: Job, expression: NoisyCells) -> tuple[list[Bools], CrossValidation]:
    """The same in every step, so that all of a stage's models are scored on the same embryos."""
    rng = np.random.default_rng([job.settings["seed"], int(job.wildcards["stage"])])
    count = job.settings["held_out"]["folds"]
    folds = usable_folds(expression, remove_types_and_time, count, rng=rng)
    return folds, CrossValidation.of(expression, folds, rng=rng)


def estimates_table(estimates: Mapping[tuple[str, str], Estimate]) -> pd.DataFrame:
    rows = [(*key, *estimate) for key, estimate in estimates.items()]
    return pd.DataFrame(rows, columns=["measure", "subject", *Estimate._fields])
