"""One stage's network described in full: as a whole, gene by gene and degree by degree."""

from dataclasses import asdict
from typing import NamedTuple

import igraph as ig
import pandas as pd

from embryome.atlas.networks.degrees import degree_distribution
from embryome.atlas.networks.edges import CandidateNetwork
from embryome.atlas.networks.topology import (
    ALGORITHMS,
    build_graph,
    density,
    describe_genes,
    measure_topology,
)
from embryome.errors import InputError
from embryome.streams import stream


class StageTopology(NamedTuple):
    network: pd.DataFrame  # one row
    genes: pd.DataFrame
    degrees: pd.DataFrame
    graph: ig.Graph  # whose nodes carry the columns of `genes`


def stage_topology(
    edges: pd.DataFrame,
    unpruned: CandidateNetwork,
    *,
    stage: str,
    starts: int,
    min_tail: int,
    hubs: int,
    seed: int,
) -> StageTopology:
    """`edges` is what pruning kept of `unpruned`."""
    if edges.empty:
        raise InputError(
            f"The network of stage {stage!r} has no edge: its cells hold no two genes that occur "
            "in every stage. Put more time points in each of the `stages`."
        )
    graph = build_graph(edges, unpruned.genes)
    rng = stream(seed, "atlas.network_topology", stage=stage)
    found = measure_topology(graph, ALGORITHMS, starts=starts, min_tail=min_tail, rng=rng)
    network = {
        "cells": unpruned.n_cells,
        "stage_genes": unpruned.n_stage_genes,
        "genes": graph.vcount(),
        "edges_before_pruning": unpruned.edges.n_edges,
        "density_before_pruning": density(unpruned.edges.n_edges, graph.vcount()),
        "edges": graph.ecount(),
        "clustering": found.clustering,
    }
    genes = describe_genes(graph, hubs=hubs).assign(
        cells=unpruned.edges.occurrences,
        sent_before_pruning=unpruned.edges.sent,
        received_before_pruning=unpruned.edges.received,
    )
    for algorithm, modules in found.modules.items():
        genes[f"{algorithm}_module"] = modules.best
        for measure in ("modularity", "cross_module_weight", "n_modules"):
            values = getattr(modules, measure)
            network[f"{algorithm}_{measure}"] = values.mean()
            network[f"{algorithm}_{measure}_sd"] = values.std(ddof=1)
    for column in genes.columns.drop("gene"):
        graph.vs[column] = genes[column].tolist()

    whole = pd.DataFrame([network | asdict(found.power_law)])
    degrees = degree_distribution(genes["in_degree"].to_numpy(), found.power_law)
    for table in (whole, genes, degrees):
        table.insert(0, "stage", stage)
    return StageTopology(whole, genes, degrees, graph)
