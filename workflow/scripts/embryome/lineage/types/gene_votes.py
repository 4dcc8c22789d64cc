"""Finds the genes that tell cells apart within embryos, with no labels."""

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.lineage.types.constrained import EmbryoPlaces

SUMS_PER_BATCH = 1024  # trial clusters held at once, so that they stay in the processor's cache
GENES_PER_LEVEL = 300
LEAST_NOISE = 0.25  # in log expression: smaller differences are never blown up


def noise_scale(mean: Floats, error: Floats, layout: EmbryoPlaces) -> Floats:
    """For each gene, the spread within embryos that is typical of genes at its level.

    Amplified libraries scatter weak genes far more than counting noise would. In raw units those
    genes outvote real markers.
    """
    freedom = len(mean) - len(layout.sizes)
    spread = np.square(layout.centre(mean)).sum(axis=0) / freedom + np.square(error).mean(axis=0)
    level = np.log(np.exp(mean).mean(axis=0))
    groups = np.array_split(np.argsort(level), max(len(level) // GENES_PER_LEVEL, 1))
    typical = np.array([(np.median(level[genes]), np.median(spread[genes])) for genes in groups])
    return np.sqrt(np.interp(level, *typical.T) + LEAST_NOISE**2)


def most_variable(centred: Floats, count: int) -> Ints:
    """The genes that can win votes: a difference of sums scales with the gene's spread."""
    return np.argsort(-np.square(centred).sum(axis=0), kind="stable")[:count]


def deal(layout: EmbryoPlaces, trials: int, rng: np.random.Generator) -> Ints:
    """Trials x cells: a random cluster for each cell, with room for one blastomere an embryo."""
    places = np.arange(layout.places) // layout.copies
    dealt = rng.permuted(
        np.broadcast_to(places, (trials, len(layout.sizes), layout.places)), axis=2
    )
    return dealt[:, layout.embryos, np.arange(layout.starts[-1]) - layout.starts[layout.embryos]]


def count_votes(centred: Floats, dealt: Ints, clusters: int) -> Ints:
    """Every two clusters of a trial vote for the gene whose sums over them differ most.

    That gene is the first to enter an L1-penalised linear SVM that separates the two.
    """
    centred, votes = centred.astype(np.float32), np.zeros(centred.shape[1], np.int64)
    step = max(SUMS_PER_BATCH // clusters, 1)
    for first in range(0, len(dealt), step):
        members = dealt[first : first + step] == np.arange(clusters)[:, None, None]
        sums = members.reshape(-1, len(centred)).astype(np.float32) @ centred
        sums = sums.reshape(clusters, -1, len(votes))
        for cluster in range(1, clusters):
            gaps = sums[:cluster] - sums[cluster]
            winners = np.abs(gaps, out=gaps).argmax(axis=2)
            votes += np.bincount(winners.ravel(), minlength=len(votes))
    return votes


def elect_genes(
    centred: Floats, layout: EmbryoPlaces, *, trials: int, count: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """The genes with the most votes, best first, and their shares of all votes."""
    votes = count_votes(centred, deal(layout, trials, rng), layout.blastomeres)
    genes = np.argsort(-votes, kind="stable")[: min(count, np.count_nonzero(votes))]
    return genes, votes[genes] / votes.sum()
