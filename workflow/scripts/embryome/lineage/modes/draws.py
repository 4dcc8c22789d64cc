"""The type-level covariances that the data and its error bars allow, and the penalties for them."""

from collections.abc import Mapping
from typing import Any

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.resampling import NoisyCells, centred_draws
from embryome.maxent.search import PenalisedFits, penalised_fits
from embryome.maxent.selection import penalty_grid, penalty_path
from embryome.maxent.terms import Layout
from embryome.streams import stream

# A draw's objective differs from another's by far more, and the last digits take most of the time.
TOLERANCE = 1e-2


def covariance_draws(expression: NoisyCells, *, stage: int, draws: int, seed: int) -> Floats:
    if not len(expression.components):
        raise InputError(
            f"stage {stage} has no variation to model: tables/components_stage{stage}.tsv says why."
        )
    rng = stream(seed, "lineage.covariance_draws", stage=stage)
    return centred_draws(expression, draws, rng=rng)


def search_penalties(layout: Layout, draws: Floats, *, sparse: Mapping[str, Any]) -> Floats:
    model, count = Model.with_candidates(layout), sparse["penalties"]
    return penalty_grid(model, average(draws), count=count, most_terms=sparse["terms_at_weakest"])


def fit_draws(
    model: Model, draws: Floats, penalties: Floats, *, batch: slice | None = None
) -> PenalisedFits:
    """Each draw starts from the fit to the data itself, at the strongest penalty."""
    start = next(penalty_path(model, average(draws), penalties)).parameters
    return penalised_fits(model, draws, penalties, batch=batch, start=start, tolerance=TOLERANCE)
