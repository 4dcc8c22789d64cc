"""Collective modes in the model's latent space, by the methods for embryos of known lineage."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.atlas.latent.domain_pairs import (
    PairTests,
    compare_with_batch,
    most_testable_pcs,
    pair_freedom,
)
from embryome.atlas.latent.embryo_domains import LEAST_FREEDOM, Units
from embryome.maxent import components
from embryome.maxent.components import Null
from embryome.maxent.covariances import Cells, average, measure
from embryome.maxent.model import Model
from embryome.maxent.ranking import Ranking
from embryome.maxent.resampling import resample_embryos
from embryome.maxent.search import rank_groups
from embryome.maxent.selection import Explanation, explain, grow, penalty_grid
from embryome.maxent.terms import DIRECTED, EMBRYO_WIDE, Layout, Term, family_terms
from embryome.maxent.twins import Twins

FEWEST_DOMAINS = 3  # a pair, and one to show the batch effect
TERMS_AT_WEAKEST = 60
BATCH_PCS = 12  # searched for a batch effect


def obstacle(units: Units, embeddings: Floats) -> str:
    """Why the atlas cannot be analysed, or nothing."""
    need = f"{LEAST_FREEDOM} more embryos than time points"
    if len(units.domains) < FEWEST_DOMAINS:
        return (
            f"it takes {FEWEST_DOMAINS} domains with enough cells in {need}, and there "
            f"{'is' if len(units.domains) == 1 else 'are'} {len(units.domains)}"
        )
    if max(pair_freedom(units).values()) < LEAST_FREEDOM:
        return f"no two domains have enough cells, beside a third, in {need}"
    means = units.means(embeddings)
    if np.abs(units.remove_means(means, units.cells).residuals).max() < 1e-6 * np.abs(means).max():
        return "the embryos do not differ once each time point's means are removed"
    return ""


@dataclass(frozen=True)
class Latent:
    """The units, in the leading PCs of what the time points and domains leave."""

    means: Floats  # units x the model's width
    components: Floats
    wide_scores: Floats  # in these PCs, and in the next ones
    sampling: Floats  # the variance of each of those, from its unit's cells
    singular_values: Floats
    null: Null
    above_null: int

    @property
    def scores(self) -> Floats:
        return self.wide_scores[:, : len(self.components)]

    def pair_tests(self, units: Units, *, replicates: int, rng: np.random.Generator) -> PairTests:
        sizes = {"n_pcs": len(self.components), "replicates": replicates}
        return compare_with_batch(units, self.wide_scores, self.sampling, **sizes, rng=rng)


def decompose(
    units: Units, embeddings: Floats, *, most_pcs: int, permutations: int, rng: np.random.Generator
) -> Latent:
    means, cells = units.means(embeddings), units.cells
    removal = units.remove_means(means, cells)
    null = components.permutation_null(
        means, cells, units.remove_means, permutations=permutations, rng=rng
    )
    values = components.singular_values(removal.residuals)
    above = int((values > null.threshold * (1 + 1e-9)).sum())
    n_pcs = min(
        max(above, 1),
        most_pcs,
        most_testable_pcs(max(pair_freedom(units).values())),
        # Each domain keeps two degrees of freedom beside its response to the batch effect.
        components.most_components(removal.leverage, cells, len(means)) - 2,
    )
    rank = int((values > 1e-5 * values[0]).sum())
    pcs = components.principal_components(removal.residuals, min(rank, BATCH_PCS))
    sampling = units.sampling_variances(embeddings @ pcs.T.astype(embeddings.dtype))
    return Latent(means, pcs[:n_pcs], removal.residuals @ pcs.T, sampling, values, null, above)


@dataclass(frozen=True)
class Search:
    model: Model
    terms: list[Term]
    target: Floats
    ranking: Ranking


def rank_terms(
    scores: Floats, cells: Cells, *, draws: int, penalties: int, rng: np.random.Generator
) -> Search:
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
    return Search(model, terms, target, rank_groups(model, drawn, grid, no_twins(len(terms))))


def no_twins(n_terms: int) -> Twins:
    """Every domain is a type of its own, so the data can tell any two terms apart."""
    return Twins(np.arange(n_terms), np.ones(n_terms))


def fit_reported(
    search: Search, required: Sequence[Term], *, enough: float, largest: int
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
