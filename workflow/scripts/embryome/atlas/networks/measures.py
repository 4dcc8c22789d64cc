"""The measures of the control networks: their topology, and their match to a known network."""

from collections.abc import Iterable

import igraph as ig
import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Ints
from embryome.atlas.igraph_seed import seeded_igraph
from embryome.atlas.networks.control_names import BALANCED, REWIRED
from embryome.atlas.networks.degrees import tail_exponent
from embryome.atlas.networks.known import known_share
from embryome.atlas.networks.samples import DrawnNetwork
from embryome.atlas.networks.topology import (
    clustering_coefficient,
    density,
    find_modules,
    numbered_graph,
)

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


def figure_measures(
    network: DrawnNetwork, *, starts: int, min_tail: int, rng: np.random.Generator
) -> dict[str, float]:
    """The four measures of the paper's Figure 4."""
    if not len(network.source):
        return dict.fromkeys(("modularity", "cross_module_weight", "clustering", "alpha"), np.nan)
    graph = numbered_graph(network.source, network.target, network.weight, size=len(network.tokens))
    modules = find_modules(graph, algorithm="louvain", starts=starts, rng=rng)
    return {
        "modularity": modules.modularity.mean(),
        "cross_module_weight": modules.cross_module_weight.mean(),
        "clustering": clustering_coefficient(graph),
        "alpha": tail_exponent(np.array(graph.indegree()), min_tail=min_tail),
    }


def control_measures(
    networks: Iterable[tuple[int, DrawnNetwork]],
    known: sparse.csr_array | None,
    *,
    starts: int,
    min_tail: int,
    seed: int,
) -> pd.DataFrame:
    """A row for each network, and one more for the model's own once it is rewired.

    Each comes with its place among all of them, which picks its random stream, so that any share
    of the networks gives the same rows.
    """
    rows = []
    for place, drawn in networks:
        rng, versions = np.random.default_rng([seed, place]), [drawn]
        if drawn.control == BALANCED:
            swapped = rewired(drawn.source, drawn.target, rng=rng)
            versions.append(drawn._replace(control=REWIRED, target=swapped))
        for network in versions:
            genes = network.tokens
            row = {
                "control": network.control,
                "draw": network.draw,
                "stage_order": network.stage_order,
                "stage_genes": network.stage_genes,
                "edges_before_pruning": network.edges_before_pruning,
                "genes": len(genes),
                "density_before_pruning": density(network.edges_before_pruning, len(genes)),
                **figure_measures(network, starts=starts, min_tail=min_tail, rng=rng),
            }
            if known is not None:
                row |= known_share(network.source, network.target, known[genes][:, genes])
            rows.append(row)
    return pd.DataFrame(rows)
