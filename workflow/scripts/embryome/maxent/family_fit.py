"""Fits one family of interactions, with only those of its terms that the embryos support.

With all their terms, families cannot be compared on a few embryos. An embryo-wide term learns from
one number in each embryo, and a neighbour term from every contact. So the embryo-wide family loses
more to its idle terms than it gains by being true.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import stats

from embryome.arrays import Floats
from embryome.maxent.arrangements import MISSING, Embryos
from embryome.maxent.forward import FALSE_TERM, forward_selection
from embryome.maxent.gaussian import Gaussian
from embryome.maxent.likelihood import AVERAGED, SideBlindFit
from embryome.maxent.model import design_matrix
from embryome.maxent.residuals import REMOVED
from embryome.maxent.terms import adjacency, family_terms, whole_matrix

DEALS = 8


def known_share(embryos: Embryos, joined: Floats, *, rng: np.random.Generator) -> float:
    """How often two cells that one deal puts on `joined` places are joined in another deal too.

    That is the share of a weak term's information that is left when places are unknown.
    """
    ends, pairs = np.argwhere(joined), []
    for _ in range(DEALS):
        cells = embryos.deal_at_random(rng).occupants[:, ends]
        pairs.append(cells[(cells != MISSING).all(axis=2)] @ [len(embryos.scores), 1])
    counts = np.unique(np.concatenate(pairs), return_counts=True)[1]
    return max(int(counts @ (counts - 1)), 1) / max(int(counts.sum()), 1) / (DEALS - 1)


def fit_family(
    independent: SideBlindFit, embryos: Embryos, family: str, *, rng: np.random.Generator
) -> Gaussian:
    """Adds terms to a fit that has none, and deals the cells anew after each."""
    fit, layout = independent, independent.model.layout
    terms = design_matrix(layout, family_terms(family, layout.n_pcs))
    share = known_share(embryos, whole_matrix(adjacency(layout, family)), rng=rng)
    least_z = stats.norm.isf(FALSE_TERM / 2 / terms.shape[0]) * np.sqrt(share)
    search = partial(forward_selection, embryos=embryos.cells.n_embryos - REMOVED, least_z=least_z)
    rounds = 2 * AVERAGED  # the first term starts from random deals, so it takes longer to settle
    while added := next(search(fit.model, fit.moments, terms), None):
        fit, rounds = replace(fit, model=added[2]).improved(rounds=rounds, rng=rng), AVERAGED
    return fit.model
