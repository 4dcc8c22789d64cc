"""The type-level covariances that the data and its error bars allow, and the penalties for them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.resampling import NoisyCells, covariance_draw
from embryome.maxent.selection import penalty_grid
from embryome.maxent.terms import Layout
from embryome.streams import stream


def covariance_draws(
    expression: NoisyCells, *, stage: int, draws: int, seed: int, origin: str = ""
) -> Floats:
    """Data of another `origin`, such as a simulation of the stage, gets other random numbers."""
    if not len(expression.components):
        raise InputError(
            f"stage {stage} has no variation to model: tables/components_stage{stage}.tsv says why."
        )
    streams = stream(seed, "lineage.covariance_draws", stage=stage, origin=origin).spawn(draws)
    return np.array([covariance_draw(expression, rng=rng) for rng in streams])


def search_penalties(layout: Layout, draws: Floats, *, sparse: Mapping[str, Any]) -> Floats:
    model, count = Model.with_candidates(layout), sparse["penalties"]
    return penalty_grid(model, average(draws), count=count, most_terms=sparse["terms_at_weakest"])
