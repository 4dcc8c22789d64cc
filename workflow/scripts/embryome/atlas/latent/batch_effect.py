"""What all domains of an embryo share, and data in which they share nothing else.

An embryo is also a sequencing library, so whatever moves all its domains may be a batch effect.
"""

import numpy as np
from scipy.optimize import brentq

from embryome.arrays import Floats, Ints
from embryome.atlas.latent.embryo_domains import Units

LEAST_FREE_SHARE = 0.05  # keeps a residual that the fit all but fixed from being blown up
LEAST_BATCH = 0.5  # of a typical unit's own variance


def dummies(groups: Ints) -> Floats:
    return (groups[:, None] == np.unique(groups)).astype(float)


def centre_groups(values: Floats, groups: Ints, weights: Floats) -> Floats:
    """Takes each group's weighted mean from its rows."""
    sums = (np.arange(groups.max() + 1)[:, None] == groups) * weights
    totals = sums.sum(axis=1)
    return values - (sums @ values / np.where(totals > 0, totals, 1)[:, None])[groups]


def embryo_estimator(units: Units, weights: Floats) -> Floats:
    """Embryos x units: one PC's embryo effects, fitted beside those of each time and domain."""
    design = centre_groups(dummies(units.cells.embryos), units.groups, weights)
    weighted = design.T * weights
    return np.linalg.pinv(weighted @ design, rcond=1e-10, hermitian=True) @ weighted


def unit_weights(units: Units, scores: Floats, sampling: Floats) -> Floats:
    """Units x PCs, in the inverse of their variance: sampling's, and a part that all units have.

    That part is what brings the weighted squares down to their degrees of freedom (Paule and
    Mandel 1982).
    """
    design = centre_groups(dummies(units.cells.embryos), units.groups, np.ones(len(scores)))
    freedom = len(scores) - (units.groups.max() + 1) - np.linalg.matrix_rank(design)

    def excess(common: float, values: Floats, own: Floats) -> float:
        weights = 1 / (common + own)
        left = values - (embryo_estimator(units, weights) @ values)[units.cells.embryos]
        return weights @ centre_groups(left[:, None], units.groups, weights)[:, 0] ** 2 - freedom

    variances = []
    for values, own in zip(scores.T, sampling.T, strict=True):
        least, most = 1e-6 * values.var(), 2 * values @ values / max(freedom, 1)
        has_excess = freedom > 0 and excess(least, values, own) > 0
        common = brentq(excess, least, most, (values, own), least, 1e-3) if has_excess else least
        variances.append(common + own)
    return 1 / np.column_stack(variances)


def embryo_effects(units: Units, scores: Floats, weights: Floats) -> Floats:
    """Datasets x embryos x PCs, from datasets x units x PCs. A unit of weight 0 has no say."""
    by_pc = [scores[..., pc] @ embryo_estimator(units, own).T for pc, own in enumerate(weights.T)]
    return np.stack(by_pc, axis=-1)


def overall_precision(weights: Floats) -> Floats:
    """One weight for each unit, over all PCs."""
    return 1 / (np.median(weights, axis=0) / weights).mean(axis=1)


def batch_pcs(units: Units, scores: Floats, weights: Floats, n_pcs: int) -> Ints:
    """The tested PCs, and any later one with a marked embryo effect.

    A domain may answer the later ones in the tested ones, which would pass for a coupling.
    """
    variances = embryo_effects(units, scores, weights).var(axis=0)
    is_marked = variances * np.median(weights, axis=0) > LEAST_BATCH
    return np.flatnonzero(is_marked | (np.arange(len(variances)) < n_pcs))


def affordable_pcs(times: Ints, n_pcs: int) -> int:
    """How many PCs of the batch effect embryos of these times allow, beside those of a pair."""
    return max(n_pcs, len(times) - len(set(times)) - 2 * n_pcs - 2)


def batch_only(
    units: Units,
    scores: Floats,
    weights: Floats,
    *,
    n_pcs: int,
    replicates: int,
    rng: np.random.Generator,
) -> Floats:
    """Replicates x units x PCs, by a wild bootstrap.

    Each embryo keeps its effect, and each domain its own linear response to it. The rest of every
    unit takes a random sign, which cuts any tie between domains and keeps the unit's own noise.
    """
    cells, roots = units.cells, np.sqrt(overall_precision(weights[:, :n_pcs]))[:, None]
    effects = embryo_effects(units, scores, weights)[cells.embryos]
    shares = weights / cells.sums(weights).sum(axis=1)[cells.embryos]
    fitted, free = np.empty_like(scores), 1 - shares
    for own in cells.types == np.arange(cells.n_types)[:, None]:
        known = effects[own, : affordable_pcs(units.times[own], n_pcs)]
        design = np.hstack([dummies(units.times[own]), known / scores.std()])
        solver = np.linalg.pinv(roots[own] * design) * roots[own].T
        fitted[own] = design @ (solver @ scores[own])
        free[own] *= 1 - (design * solver.T).sum(axis=1, keepdims=True)
    rest = (scores - fitted) / np.sqrt(np.maximum(free, LEAST_FREE_SHARE))
    return fitted + rng.choice([-1.0, 1.0], (replicates, len(scores), 1)) * rest
