"""What is kept of a dense gene-by-gene network, whatever its method, and its pruning."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.model.tokens import Tokens, occurrences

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


def genes_held(tokens: Tokens, cells: Ints) -> int:
    counts = occurrences(tokens.ids, cells, vocabulary_size=tokens.vocabulary.size)
    return int(np.count_nonzero(counts))


def candidate_network(method: Method, tokens: Tokens, cells: Ints, genes: Ints) -> CandidateNetwork:
    edges = method(cells, genes, per_gene=CANDIDATES_PER_GENE)
    names = tokens.vocabulary.names(genes)
    return CandidateNetwork(names, genes, len(cells), genes_held(tokens, cells), edges)


def prune(targets: Ints, weights: Floats, *, per_gene: int) -> tuple[Ints, Ints, Floats]:
    """The source, target and weight of each gene's strongest edges."""
    sources, ranks = np.nonzero(weights[:, :per_gene])
    return sources, targets[sources, ranks], weights[sources, ranks]


def edge_table(network: CandidateNetwork, *, edges_per_gene: int) -> pd.DataFrame:
    """Each gene's strongest edges, as `source`, `target` and `weight`."""
    edges, genes = network.edges, np.array(network.genes, dtype=object)
    sources, targets, weights = prune(edges.targets, edges.weights, per_gene=edges_per_gene)
    return pd.DataFrame({"source": genes[sources], "target": genes[targets], "weight": weights})
