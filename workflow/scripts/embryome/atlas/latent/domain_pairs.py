"""Which two domains vary together, beyond what the batch effect of their embryo explains."""

import itertools
from dataclasses import dataclass

import numpy as np

from embryome.arrays import Bools, Floats, Ints
from embryome.atlas.latent.batch_effect import (
    affordable_pcs,
    batch_only,
    batch_pcs,
    dummies,
    embryo_effects,
    overall_precision,
    unit_weights,
)
from embryome.atlas.latent.embryo_domains import Units
from embryome.maxent.terms import DIRECTED, Term


def common_units(units: Units, pair: tuple[int, int]) -> tuple[Ints, Ints]:
    """The pair's units, in the embryos that have both and a third to show their batch effect."""
    cells = units.cells
    has_all = cells.counts[:, pair].all(axis=1) & (cells.counts.sum(axis=1) > 2)
    first, second = (np.flatnonzero(has_all[cells.embryos] & (cells.types == end)) for end in pair)
    return first, second


def pair_freedom(units: Units) -> dict[tuple[int, int], int]:
    """For each pair of domains, its embryos less one for each of their time points."""
    pairs = itertools.combinations(range(units.cells.n_types), 2)
    times = {pair: units.times[common_units(units, pair)[0]] for pair in pairs}
    return {pair: len(own) - len(set(own)) for pair, own in times.items()}


def most_testable_pcs(freedom: int) -> int:
    """A test spends a degree of freedom on each PC of the two domains and of the batch effect."""
    return (freedom - 2) // 3


def partial_correlations(
    units: Units, datasets: Floats, weights: Floats, pair: tuple[int, int], *, n_pcs: int
) -> Floats:
    """Among the PCs of both domains, given the time point and the other domains' embryo effect."""
    first, second = common_units(units, pair)
    is_other = ~np.isin(units.cells.types, pair)
    known = weights[:, : affordable_pcs(units.times[first], n_pcs)] * is_other[:, None]
    effects, tested = embryo_effects(units, datasets, known), datasets[..., :n_pcs]
    columns = [effects[:, units.cells.embryos[first]], tested[:, first], tested[:, second]]
    precision = overall_precision(weights[:, :n_pcs])
    roots = (precision[first] * precision[second])[:, None] ** 0.25
    values, times = roots * np.concatenate(columns, axis=2), roots * dummies(units.times[first])
    values -= times @ (np.linalg.pinv(times) @ values)

    products, n_known = values.swapaxes(1, 2) @ values, known.shape[1]
    products += 1e-12 * products.max() * np.eye(products.shape[1])
    batch, cross = products[:, :n_known, :n_known], products[:, :n_known, n_known:]
    left = products[:, n_known:, n_known:] - cross.swapaxes(1, 2) @ np.linalg.solve(batch, cross)
    spread = np.sqrt(np.einsum("dii->di", left))
    return left / spread[:, :, None] / spread[:, None, :]


def information(correlations: Floats) -> Floats:
    """Between the two domains, in nats: the entropy that their block of couplings takes away."""
    n_pcs = correlations.shape[-1] // 2
    blocks = correlations[..., :n_pcs, :n_pcs], correlations[..., n_pcs:, n_pcs:], correlations
    first, second, both = (np.linalg.slogdet(block)[1] for block in blocks)
    return (first + second - both) / 2


@dataclass(frozen=True)
class PairTests:
    pairs: list[tuple[int, int]]
    correlations: Floats  # pairs x PCs of the first domain x PCs of the second
    information: Floats
    strengths: Floats  # the information, in SDs above what a batch effect alone gives the pair
    best_by_batch: Floats  # the greatest strength in each replicate

    @property
    def p(self) -> Floats:
        """The chance that any pair is as strong with a batch effect alone."""
        as_strong = (self.best_by_batch >= self.strengths[:, None]).sum(axis=1)
        return (1 + as_strong) / (1 + len(self.best_by_batch))

    def leading_term(self, index: int) -> Term:
        """The two PCs of a pair that are the most correlated."""
        block = np.abs(self.correlations[index])
        return Term(DIRECTED, self.pairs[index], divmod(int(block.argmax()), len(block)))

    def reported(self, alpha: float) -> Bools:
        return self.p <= alpha

    def threshold(self, alpha: float) -> float:
        """The strength that a pair must beat to be reported."""
        falling = np.sort(self.best_by_batch)[::-1]
        levels = np.arange(1, len(falling) + 1) / (1 + len(falling))
        return float(falling[levels <= alpha][-1])


def shared_excess(strengths: Floats, pairs: list[tuple[int, int]]) -> Floats:
    """For each pair, the mean strength of the pairs of other domains, if it is above zero.

    The bootstrap misses a little of a strong batch effect, and what it misses lifts every pair.
    """
    is_apart = np.array([[{*one}.isdisjoint(other) for other in pairs] for one in pairs])
    return (is_apart @ strengths / is_apart.sum(axis=1).clip(min=1)).clip(min=0)


def compare_with_batch(
    units: Units,
    scores: Floats,
    sampling: Floats,
    *,
    n_pcs: int,
    replicates: int,
    rng: np.random.Generator,
) -> PairTests:
    """Tests the first PCs of every pair with enough embryos. `sampling` is each score's variance.

    Two large domains stay correlated through what the small ones miss of the batch effect, so
    each pair is scaled by its own replicates before the best is taken.
    """
    weights = unit_weights(units, scores, sampling)
    chosen = batch_pcs(units, scores, weights, n_pcs)
    scores, weights = scores[:, chosen], weights[:, chosen]
    null = batch_only(units, scores, weights, n_pcs=n_pcs, replicates=replicates, rng=rng)
    datasets = np.concatenate([scores[None], null])
    pairs = [pair for pair, free in pair_freedom(units).items() if most_testable_pcs(free) >= n_pcs]
    observed, shared = [], []
    for pair in pairs:
        correlations = partial_correlations(units, datasets, weights, pair, n_pcs=n_pcs)
        observed.append(correlations[0, :n_pcs, n_pcs:].copy())
        shared.append(information(correlations))
    nats = np.column_stack(shared)
    strengths = (nats - nats.mean(axis=0)) / np.maximum(nats.std(axis=0), 1e-12)
    own = strengths[0] - shared_excess(strengths[0], pairs)
    return PairTests(pairs, np.array(observed), nats[0], own, strengths[1:].max(axis=1))
