"""Compares a model with the one inferred from data that it generated."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.side_blind import ModeModel
from embryome.maxent.arrangements import Embryos
from embryome.maxent.modes import Modes, random_directions

DATASETS, ROTATIONS = 4, 100


def agreement(directions: Floats, again: Modes) -> Floats:
    """For each direction: its best cosine with as many leading modes, and its share of variance."""
    cosines = np.abs(directions @ again.vectors.T)
    return np.array([cosines[:, : len(directions)].max(axis=1), np.square(cosines) @ again.shares])


def found_again(
    model: ModeModel,
    embryos: Embryos,
    fit: Callable[[Embryos, np.random.Generator], ModeModel],
    *,
    count: int,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """The leading modes in fits to a few datasets like these embryos, beside random directions."""
    modes = model.modes
    leading = modes.vectors[:count]
    fits = [fit(embryos.drawn_from(model.covariance, rng=rng), rng).modes for _ in range(DATASETS)]
    overlap, share = np.mean([agreement(leading, again) for again in fits], axis=0)
    rotated = np.array(
        [
            agreement(random_directions(leading.shape[1], len(leading), rng=rng), again)
            for again in fits * ROTATIONS
        ]
    )
    mean, high = rotated.mean(axis=0), np.quantile(rotated, 0.95, axis=0)
    overlaps = {
        "mode": np.arange(1, len(leading) + 1),
        "tied": modes.tied[: len(leading)],
        "overlap": overlap,
        "overlap_rotated": mean[0],
        "overlap_rotated_high": high[0],
        "share": share,
        "share_rotated": mean[1],
        "share_rotated_high": high[1],
    }
    return pd.DataFrame(overlaps)
