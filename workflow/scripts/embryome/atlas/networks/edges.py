"""What is kept of a dense gene-by-gene network, and its pruning."""

from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats, Ints


@dataclass(frozen=True)
class StrongestEdges:
    targets: Ints  # genes x candidates, strongest first
    weights: Floats  # zero where a gene has fewer edges than that
    sent: Floats  # this and the rest describe the network before pruning
    received: Floats
    occurrences: Ints
    n_edges: int


def prune(targets: Ints, weights: Floats, *, per_gene: int) -> tuple[Ints, Ints, Floats]:
    """The source, target and weight of each gene's strongest edges."""
    sources, ranks = np.nonzero(weights[:, :per_gene])
    return sources, targets[sources, ranks], weights[sources, ranks]
