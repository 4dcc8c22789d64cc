"""What is kept of a dense gene-by-gene network, whatever its method, and its pruning."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints

# The most that `attention.edges_per_gene` may be. All pairs would take gigabytes per stage.
CANDIDATES_PER_GENE = 50


@dataclass(frozen=True)
class StrongestEdges:
    targets: Ints  # genes x candidates, strongest first
    weights: Floats  # zero where a gene has fewer edges than that
    sent: Floats  # this and the rest describe the network before pruning
    received: Floats
    occurrences: Ints
    n_edges: int


class Method(Protocol):
    """A way to link genes, given as tokens, from some of the cells."""

    def __call__(self, cells: Ints, genes: Ints, *, per_gene: int) -> StrongestEdges: ...


@dataclass(frozen=True)
class CandidateNetwork:
    """Enough edges for any pruning, so that the method need not run again."""

    genes: list[str]
    tokens: Ints
    n_cells: int
    n_stage_genes: int  # all that the cells hold, in the network or not
    edges: StrongestEdges


@dataclass(frozen=True)
class Resamples:
    """The same genes' candidates again, from halves of the data."""

    targets: Ints  # this and the next are resamples x genes x candidates
    weights: Floats
    over: str  # what was resampled, in words


def prune(targets: Ints, weights: Floats, *, per_gene: int) -> tuple[Ints, Ints, Floats]:
    """The source, target and weight of each gene's strongest edges."""
    sources, ranks = np.nonzero(weights[:, :per_gene])
    return sources, targets[sources, ranks], weights[sources, ranks]


def edge_table(network: CandidateNetwork, *, edges_per_gene: int) -> pd.DataFrame:
    """Each gene's strongest edges, as `source`, `target` and `weight`."""
    edges, genes = network.edges, np.array(network.genes, dtype=object)
    sources, targets, weights = prune(edges.targets, edges.weights, per_gene=edges_per_gene)
    return pd.DataFrame({"source": genes[sources], "target": genes[targets], "weight": weights})


def stable_edges(
    network: CandidateNetwork, resamples: Resamples, *, edges_per_gene: int
) -> pd.DataFrame:
    """`edge_table`, with the share of the resamples whose pruning keeps each edge too."""
    edges, kept = network.edges, np.s_[:, :, :edges_per_gene]
    sources, targets, _ = prune(edges.targets, edges.weights, per_gene=edges_per_gene)
    again = np.where(resamples.weights[kept] > 0, resamples.targets[kept], -1)
    repeats = (again[:, sources] == targets[:, None]).any(axis=2)
    return edge_table(network, edges_per_gene=edges_per_gene).assign(stability=repeats.mean(axis=0))
