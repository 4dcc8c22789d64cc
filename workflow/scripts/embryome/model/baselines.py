"""What can be predicted without any biology: from gene frequencies, and from rank alone.

Genes seen once in a cell are ordered by their medians, so a masked gene's neighbours betray it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.model.tokens import FIRST_GENE, PAD, occurrences

PSEUDOCOUNT = 0.5
FITTING_ROUNDS = 10
SWAP_STEPS = np.array([-2, -1, 1, 2])


def gene_frequencies(ids: Ints, cells: Ints, *, vocabulary_size: int) -> Floats:
    """Each token's share of these cells' tokens. No gene has zero."""
    counts = occurrences(ids, cells, vocabulary_size=vocabulary_size) + PSEUDOCOUNT
    counts[:FIRST_GENE] = 0
    return counts / counts.sum()


def median_order(medians: Floats) -> tuple[Ints, Ints]:
    """The tokens as a cell that has one count of each would rank them, and each token's place."""
    order = FIRST_GENE + np.argsort(medians, kind="stable")
    places = np.zeros(FIRST_GENE + len(medians), dtype=np.int64)
    places[order] = np.arange(len(order))
    return order, places


@dataclass(frozen=True)
class RankRule:
    """P(gene | previous) is the gene's frequency times a weight for their distance by median."""

    frequencies: Floats
    places: Ints
    edges: Ints  # of the bins of signed distance, which widen with it
    weights: Floats
    totals: Floats  # the normalising sum after each place

    @classmethod
    def fit(cls, ids: Ints, frequencies: Floats, medians: Floats) -> Self:
        order, places = median_order(medians)
        n_genes = len(order)
        steps = np.unique(np.geomspace(1, n_genes, 40).round().astype(np.int64))
        edges = np.concatenate([1 - steps[::-1], steps])
        is_pair = ids[:, 1:] != PAD
        before, after = places[ids[:, :-1][is_pair]], places[ids[:, 1:][is_pair]]
        bins = np.searchsorted(edges, after - before, side="right") - 1
        observed = np.bincount(bins, minlength=len(edges) - 1) + PSEUDOCOUNT
        starts = np.bincount(before, minlength=n_genes) + PSEUDOCOUNT / n_genes

        cumulative = np.concatenate([[0], np.cumsum(frequencies[order])])
        mass = np.diff(cumulative[np.clip(np.arange(n_genes)[:, None] + edges, 0, n_genes)])
        weights = np.ones(len(observed))
        for _ in range(FITTING_ROUNDS):  # iterative scaling, towards the maximum likelihood
            weights = observed / ((starts / (mass @ weights)) @ mass)
        return cls(frequencies, places, edges, weights, mass @ weights)

    def probabilities(self, previous: Ints, genes: Ints) -> Floats:
        """Where `previous` is PAD, as it is for a cell's first token, this is the frequency."""
        before = self.places[previous]
        bins = np.searchsorted(self.edges, self.places[genes] - before, side="right") - 1
        factors = np.where(previous == PAD, 1, self.weights[bins] / self.totals[before])
        return self.frequencies[genes] * factors


def swap_for_matching_medians(
    ids: Ints, frequencies: Floats, medians: Floats, *, rng: np.random.Generator
) -> Ints:
    """Replaces each gene by one of the four nearest to it in median, drawn by frequency."""
    order, places = median_order(medians)
    neighbours = places[:, None] + SWAP_STEPS
    candidates = order[np.clip(neighbours, 0, len(order) - 1)]
    exists = (neighbours >= 0) & (neighbours < len(order))
    cumulative = np.cumsum(frequencies[candidates] * exists, axis=1)[ids]
    draws = rng.random(ids.shape) * cumulative[..., -1]
    chosen = np.argmax(cumulative > draws[..., None], axis=-1)
    return np.where(ids >= FIRST_GENE, candidates[ids, chosen], ids)
