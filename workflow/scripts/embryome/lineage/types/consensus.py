"""Chooses the genes, the number of clusters and the labels that survive resampling."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from embryome.arrays import Floats, Ints
from embryome.lineage.types.constrained import Clusterings, EmbryoPlaces, cluster

AMBIGUOUS = (0.1, 0.9)
FAR_CLEARER = 0.5


@dataclass(frozen=True)
class Resampling:
    runs: int
    share: float
    most_clusters: int
    label_runs: int
    label_noise: float


@dataclass(frozen=True)
class Consensus:
    genes: range  # those that were kept
    labels: Ints
    rooms: Ints  # each cluster's cells in a complete embryo
    pac: float
    confidence: Floats


def indicators(runs: Ints) -> Floats:
    """Cells x (runs and clusters), from the labels of runs x cells."""
    return (runs.T[:, :, None] == np.arange(runs.max() + 1)).reshape(runs.shape[1], -1)


def ambiguous_share(runs: Ints) -> float:
    """PAC: the share of cell pairs that fall together in some runs but not in nearly all."""
    members, present = indicators(runs).astype(np.float32), (runs >= 0).astype(np.float32)
    together, both = members @ members.T, present.T @ present
    is_ambiguous = (together > AMBIGUOUS[0] * both) & (together < AMBIGUOUS[1] * both)
    return float(is_ambiguous.sum() / (len(both) * (len(both) - 1)))


def most_typical(runs: Ints) -> int:
    """The run that disagrees with the others about the fewest pairs of cells."""
    members = indicators(runs).astype(float)
    overlaps = np.square(members.T @ members).reshape(len(runs), -1, len(runs), runs.max() + 1)
    shared_pairs = overlaps.sum(axis=(1, 3))
    return int(np.argmax(2 * shared_pairs.mean(axis=1) - np.diag(shared_pairs)))


def agreement(runs: Ints, labels: Ints) -> Floats:
    """For each cell, the share of its runs that put it in the cluster matching its label."""
    count, agreed = labels.max() + 1, np.zeros(len(labels))
    for run in runs:
        overlap = (labels == np.arange(count)[:, None]) @ indicators(run[None]).astype(float)
        match = np.full(count, -2)
        ours, theirs = linear_sum_assignment(overlap, maximize=True)
        match[ours] = theirs
        agreed += run == match[labels]
    return agreed / np.maximum((runs >= 0).sum(axis=0), 1)


def shap_importance(values: Floats, labels: Ints) -> Floats:
    """Each gene's share of the mean |SHAP value| of the nearest-centre rule.

    That rule is linear, so a SHAP value is exactly a weight times the distance from the mean.
    """
    centres = np.array([values[labels == label].mean(axis=0) for label in np.unique(labels)])
    weights = np.abs(centres - centres.mean(axis=0)).mean(axis=0)
    importance = weights * np.abs(values - values.mean(axis=0)).mean(axis=0)
    return importance / (importance.sum() or 1)


def find_consensus(
    mean: Floats,
    error: Floats,
    layout: EmbryoPlaces,
    *,
    settings: Resampling,
    rng: np.random.Generator,
) -> Consensus:
    """Clusters a posterior of cells x genes, whose last genes are the first to be dropped."""
    n_cells, most = len(mean), min(settings.most_clusters, layout.blastomeres)

    def repeat(genes: range, runs: int, *, share: float = 1, noise: float = 1) -> list[Clusterings]:
        draws = rng.normal(mean[:, genes], noise * error[:, genes], (runs, n_cells, len(genes)))
        size = max(round(share * n_cells), most)
        return [
            cluster(draw, layout, most=most, rng=rng, present=rng.permutation(n_cells) < size)
            for draw in draws
        ]

    def by_count(clusterings: list[Clusterings]) -> Ints:
        return np.stack([one.labels for one in clusterings], axis=1)

    subsampled: dict[range, Ints] = {}
    pacs: dict[range, list[float]] = {}

    def least_pac(genes: range) -> float:
        if genes not in pacs:
            subsampled[genes] = by_count(repeat(genes, settings.runs, share=settings.share))
            pacs[genes] = [ambiguous_share(runs) for runs in subsampled[genes]]
        return min(pacs[genes])

    for count in range(mean.shape[1], 0, -1):
        if least_pac(range(count)) == 0:
            break
    # The fewest genes whose PAC cannot be told from the best.
    tolerated = min(map(min, pacs.values())) * (1 + 2 / math.sqrt(settings.runs))
    genes = min((genes for genes in pacs if least_pac(genes) <= tolerated), key=len)
    if least_pac(genes) > 0:
        # Genes that mark different types pull against each other, where one alone can be clear.
        alone = min((range(gene, gene + 1) for gene in range(mean.shape[1])), key=least_pac)
        genes = alone if least_pac(alone) < FAR_CLEARER * least_pac(genes) else genes

    on_all_cells = [ambiguous_share(runs) for runs in by_count(repeat(genes, settings.runs))]
    # Ties go to fewer clusters, since each cluster is then tested for a split of its own.
    row = int(np.lexsort([pacs[genes], on_all_cells])[0])
    quiet = repeat(genes, settings.label_runs, noise=settings.label_noise)
    typical = quiet[most_typical(by_count(quiet)[row])]
    labels, rooms = typical.labels[row], typical.rooms[row, : row + 2]
    confidence = agreement(subsampled[genes][row], labels)
    return Consensus(genes, labels, rooms, on_all_cells[row], confidence)
