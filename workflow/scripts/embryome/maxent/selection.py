"""The search for a small model: penalised fits, then the fewest top terms that explain enough."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embryome.arrays import Floats
from embryome.maxent.covariances import between, eta
from embryome.maxent.fit import Fit, fit
from embryome.maxent.model import Model

# The search for the weakest penalty halves it at most this often.
MOST_HALVINGS = 30
TOLERANCE = 1e-6  # of a fit with no penalty
PATH_TOLERANCE = 1e-3


def penalty_path(
    model: Model,
    target: Floats,
    penalties: Floats,
    *,
    start: Floats | None = None,
    tolerance: float = PATH_TOLERANCE,
) -> Iterator[Fit]:
    """A fit for each of the falling penalties, each started from the one before.

    The tolerance is loose because the objective differs a hundred times more between draws.
    """
    for penalty in penalties:
        result = fit(model, target, penalty=penalty, start=start, tolerance=tolerance)
        start = result.parameters
        yield result


def zeroing_penalty(model: Model, target: Floats) -> float:
    """The least penalty at which every interaction is zero."""
    state = model.evaluate(model.independent(target), target)
    return float(np.abs(model.gradient(state)[model.n_within :]).max())


def penalty_grid(model: Model, target: Floats, *, count: int, most_terms: int) -> Floats:
    """Even steps in the logarithm, from under the zeroing penalty to one that keeps `most_terms`.

    No fixed ratio would do for the low end: 1e-4 can keep ten terms beside a strong mode, and
    three hundred without one. A small model stops at a quarter of its terms.
    """
    largest = zeroing_penalty(model, target)
    enough = min(most_terms, model.n_terms / 4)
    ratios = 0.5 ** np.arange(1, MOST_HALVINGS + 1)
    path = zip(ratios, penalty_path(model, target, largest * ratios), strict=True)
    kept = (
        (ratio, np.count_nonzero(result.parameters[model.n_within :])) for ratio, result in path
    )
    smallest = next((ratio for ratio, n_terms in kept if n_terms >= enough), ratios[-1])
    return largest * np.geomspace(1, smallest, count + 1)[1:]


@dataclass(frozen=True)
class Explanation:
    """A model fitted with no penalty."""

    model: Model
    fit: Fit
    covariances: Floats
    eta: float
    eta_between: float


def explain(
    model: Model, target: Floats, *, start: Floats | None = None, tolerance: float = TOLERANCE
) -> Explanation:
    result = fit(model, target, start=start, tolerance=tolerance)
    predicted = model.covariances(result.parameters)
    scores = eta(target, predicted), eta(between(target), between(predicted))
    return Explanation(model, result, predicted, *scores)


def grow(
    model: Model,
    target: Floats,
    ties: sparse.csr_array,
    *,
    enough: float,
    tolerance: float = TOLERANCE,
) -> list[Explanation]:
    """The models of the first 0, 1, 2... rows of `ties`, up to the first with eta over `enough`."""
    models = [explain(model.tied(ties[:0]), target)]
    while not models[-1].eta > enough and len(models) <= ties.shape[0]:
        start = np.append(models[-1].fit.parameters, 0.0)
        larger = model.tied(ties[: len(models)])
        models.append(explain(larger, target, start=start, tolerance=tolerance))
    return models
