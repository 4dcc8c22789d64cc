"""A stage's own network, and how often each edge, hub and module comes back in a resample."""

from collections.abc import Sequence
from typing import NamedTuple

import igraph as ig
import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.edges import CandidateNetwork, Resamples, prune, stable_edges
from embryome.atlas.networks.topology import (
    describe_genes,
    number_by_size,
    numbered_graph,
    partitions,
    undirected,
)
from embryome.streams import stream

MOST_ROUNDS = 5


class OwnNetwork(NamedTuple):
    edges: pd.DataFrame
    modules: pd.DataFrame  # by gene
    hubs: pd.DataFrame
    graph: ig.Graph


def consensus_modules(graph: ig.Graph, *, starts: int, rng: np.random.Generator) -> Ints:
    """Leiden, again and again on the edges that most starts keep within a module, till they agree.

    After Lancichinetti and Fortunato (2012), but on the network's own edges and not all pairs.
    """
    graph = undirected(graph)
    weights = np.array(graph.es["weight"])
    first, second = np.array(graph.get_edgelist(), dtype=int).reshape(-1, 2).T
    for _ in range(MOST_ROUNDS):
        found = partitions(graph, algorithm="leiden", starts=starts, rng=rng)
        together = (found[:, first] == found[:, second]).mean(axis=0)
        if np.isin(together, (0, 1)).all():
            break
        # The cube mutes a doubtful edge, yet leaves no gene without a neighbour.
        graph.es["weight"] = weights * together**3
    return found[np.argmax([graph.modularity(row.tolist(), weights="weight") for row in found])]


def overlaps(modules: Ints, others: Ints) -> Floats:
    """For each gene, the Jaccard index of its module in one partition with that in the other."""
    _, pair, sizes = np.unique(
        modules * (others.max() + 1) + others, return_inverse=True, return_counts=True
    )
    return sizes[pair] / (np.bincount(modules)[modules] + np.bincount(others)[others] - sizes[pair])


def pruned_graph(targets: Ints, weights: Floats, genes: Sequence[str], per_gene: int) -> ig.Graph:
    graph = numbered_graph(*prune(targets, weights, per_gene=per_gene), size=len(genes))
    graph.vs["name"] = genes
    return graph


def own_network(
    network: CandidateNetwork,
    resamples: Resamples,
    *,
    stage: str,
    edges_per_gene: int,
    starts: int,
    hubs: int,
    seed: int,
) -> OwnNetwork:
    rng = stream(seed, "atlas.network_modules", stage=stage)
    graph, *again = (
        pruned_graph(targets, weights, network.genes, edges_per_gene)
        for targets, weights in [
            (network.edges.targets, network.edges.weights),
            *zip(resamples.targets, resamples.weights, strict=True),
        ]
    )
    modules = consensus_modules(graph, starts=starts, rng=rng)
    others = [partitions(undirected(g), algorithm="leiden", starts=1, rng=rng)[0] for g in again]
    genes = describe_genes(graph, hubs=hubs).assign(
        cells=network.edges.occurrences,
        hub_stability=np.mean([describe_genes(g, hubs=hubs)["hub"] for g in again], axis=0),
        module=number_by_size(modules),
        module_stability=np.mean([overlaps(modules, other) for other in others], axis=0),
    )
    edges = stable_edges(network, resamples, edges_per_gene=edges_per_gene)
    graph.es["stability"] = edges["stability"].tolist()
    for column in genes.columns.drop("gene"):
        graph.vs[column] = genes[column].tolist()

    genes = genes.assign(stage=stage, resampled=resamples.over)
    members = genes[genes["in_degree"] + genes["out_degree"] > 0]
    members = members.assign(stability=members["module_stability"])
    leaders = genes[genes["hub"]].sort_values(["in_degree", "received"], ascending=False)
    leaders = leaders.assign(stability=leaders["hub_stability"])
    return OwnNetwork(
        edges,
        members[["stage", "gene", "module", "stability"]],
        leaders[["stage", "gene", "in_degree", "cells", "module", "stability", "resampled"]],
        graph,
    )
