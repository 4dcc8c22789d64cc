"""The sparse search: penalised fits to each draw, their ranking, and the smallest good model."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embryome.arrays import Bools, Floats, Ints
from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.ranking import Ranking, rank
from embryome.maxent.selection import PATH_TOLERANCE, TOLERANCE, Explanation, grow, penalty_path
from embryome.maxent.twins import Twins, find_twins


class PenalisedFits(NamedTuple):
    values: Floats  # draws x penalties x terms
    converged: Bools


def penalised_fits(
    model: Model,
    draws: Floats,
    penalties: Floats,
    *,
    batch: slice | None = None,
    start: Floats | None = None,
    tolerance: float = PATH_TOLERANCE,
) -> PenalisedFits:
    """Of a `batch` of the draws, or of all. Batches can be joined in order."""
    # A type that a bootstrap happened to miss would be free to take any variance at all.
    filled = np.where(np.isnan(draws), average(draws), draws)[batch or slice(None)]
    paths = [
        list(penalty_path(model, draw, penalties, start=start, tolerance=tolerance))
        for draw in filled
    ]
    return PenalisedFits(
        np.array([[fit.parameters[model.n_within :] for fit in path] for path in paths]),
        np.array([[fit.converged for fit in path] for path in paths]),
    )


def rank_fits(fits: PenalisedFits, twins: Twins) -> Ranking:
    return rank(np.array([twins.totals(path) for path in fits.values]))


def rank_groups(model: Model, draws: Floats, penalties: Floats, twins: Twins) -> Ranking:
    return rank_fits(penalised_fits(model, draws, penalties), twins)


@dataclass(frozen=True)
class Growth:
    twins: Twins
    ranking: Ranking
    models: list[Explanation]  # of the first 0, 1, 2... groups. The last is the chosen one.

    @property
    def groups(self) -> Ints:
        """Those of the chosen model, best first."""
        return self.ranking.order[: len(self.models) - 1]


def smallest_model(
    model: Model,
    target: Floats,
    fits: PenalisedFits,
    *,
    twin_cosine: float,
    eta: float,
    largest_model: int,
    tolerance: float = TOLERANCE,
) -> Growth:
    """Ranks the groups of twins, and adds the top ones until they explain `eta` of the target."""
    twins = find_twins(model, target, cosine=twin_cosine)
    ranking = rank_fits(fits, twins)
    ties = twins.ties()[ranking.order[:largest_model]]
    return Growth(twins, ranking, grow(model, target, ties, enough=eta, tolerance=tolerance))
