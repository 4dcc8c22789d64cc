"""A sparse maximum-entropy model of the couplings between domains."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, average, measure
from embryome.maxent.model import Model
from embryome.maxent.ranking import Ranking
from embryome.maxent.resampling import resample_embryos
from embryome.maxent.search import rank_groups
from embryome.maxent.selection import Explanation, explain, grow, penalty_grid
from embryome.maxent.terms import DIRECTED, EMBRYO_WIDE, Layout, Term, family_terms
from embryome.maxent.twins import Twins

TERMS_AT_WEAKEST = 60


@dataclass(frozen=True)
class RankedTerms:
    model: Model
    terms: list[Term]
    target: Floats
    ranking: Ranking


def rank_terms(
    scores: Floats, cells: Cells, *, draws: int, penalties: int, rng: np.random.Generator
) -> RankedTerms:
    """The candidates are the embryo-wide terms, and a block for every pair of domains.

    The means are not removed again from each draw: a time point has too few embryos for that.
    """
    n_pcs, domains = scores.shape[1], np.arange(cells.n_types)
    terms = family_terms(EMBRYO_WIDE, n_pcs)
    for pair in itertools.combinations(range(cells.n_types), 2):
        terms += family_terms(DIRECTED, n_pcs, pair)
    model = Model.with_terms(Layout(domains, n_pcs), terms)
    resamples = (resample_embryos(cells, stream) for stream in rng.spawn(draws))
    drawn = np.array([measure(scores[rows], resampled) for rows, resampled in resamples])
    target = average(drawn)
    grid = penalty_grid(model, target, count=penalties, most_terms=TERMS_AT_WEAKEST)
    return RankedTerms(model, terms, target, rank_groups(model, drawn, grid, no_twins(len(terms))))


def no_twins(n_terms: int) -> Twins:
    """Every domain is a type of its own, so the data can tell any two terms apart."""
    return Twins(np.arange(n_terms), np.ones(n_terms))


def fit_reported(
    search: RankedTerms, required: Sequence[Term], *, enough: float, largest: int
) -> tuple[Explanation, Ints]:
    """The smallest model that explains enough with these terms and no other pair's, and its terms.

    Least squares favours the domains that vary most, so the search alone can pass over a pair.
    """
    terms, families = search.terms, {(), *(term.cells for term in required)}
    allowed = [index for index in search.ranking.order if terms[index].cells in families]
    chosen = np.fromiter(dict.fromkeys([*map(terms.index, required), *allowed]), np.int64)
    ties = no_twins(len(terms)).ties()[chosen[: max(largest, len(required))]]
    result = grow(search.model, search.target, ties, enough=enough)[-1]
    if result.model.n_terms < len(required):
        result = explain(search.model.tied(ties[: len(required)]), search.target)
    return result, chosen[: result.model.n_terms]
