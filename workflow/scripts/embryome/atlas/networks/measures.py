"""The measures of one control network: its topology, and its match to a known network."""

import igraph as ig
import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.atlas.igraph_seed import seeded_igraph
from embryome.atlas.networks.degrees import fit_power_law
from embryome.atlas.networks.topology import clustering_coefficient, find_modules

SWAPS_PER_EDGE = 5


def rewired(source: Ints, target: Ints, *, rng: np.random.Generator) -> Ints:
    """New targets. Every gene keeps its in-degree, its out-degree and the weights that it sends."""
    graph = ig.Graph(edges=np.column_stack([source, target]), directed=True)
    with seeded_igraph(rng):
        graph.rewire(n=SWAPS_PER_EDGE * len(source))
    ends = rng.permutation(np.array(graph.get_edgelist(), dtype=np.int64).reshape(-1, 2))
    swapped = np.empty_like(target)
    swapped[np.argsort(source, kind="stable")] = ends[np.argsort(ends[:, 0], kind="stable"), 1]
    return swapped


def topology(
    source: Ints,
    target: Ints,
    weight: Floats,
    *,
    n_genes: int,
    starts: int,
    min_tail: int,
    rng: np.random.Generator,
) -> dict[str, float]:
    """The four measures of the paper's Figure 4."""
    if not len(source):
        return dict.fromkeys(("modularity", "cross_module_weight", "clustering", "alpha"), np.nan)
    ends = np.column_stack([source, target])
    graph = ig.Graph(n_genes, ends, directed=True, edge_attrs={"weight": weight.tolist()})
    modules = find_modules(graph, algorithm="louvain", starts=starts, rng=rng)
    return {
        "modularity": modules.modularity.mean(),
        "cross_module_weight": modules.cross_module_weight.mean(),
        "clustering": clustering_coefficient(graph),
        "alpha": fit_power_law(np.bincount(target), min_tail=min_tail).alpha,
    }


def known_pairs(first: Ints, second: Ints, *, size: int) -> sparse.csr_array:
    """Which genes are linked, in either direction. A gene is not linked to itself."""
    ends = np.stack([first, second])[:, first != second]
    linked = np.ones(2 * ends.shape[1], dtype=bool)
    return sparse.csr_array((linked, tuple(np.hstack([ends, ends[::-1]]))), shape=(size, size))


def known_share(source: Ints, target: Ints, known: sparse.csr_array) -> dict[str, float]:
    """The share of edges that are known, and the share that random targets would get.

    Only genes with a known partner count as sources: of the others, nothing is known.
    """
    partners = known.sum(axis=1)
    is_scored = partners[source] > 0
    if not is_scored.any():
        return {"precision": np.nan, "chance": np.nan}
    source, target = source[is_scored], target[is_scored]
    return {
        "precision": known[source, target].mean(),
        "chance": partners[source].mean() / (len(partners) - 1),
    }
