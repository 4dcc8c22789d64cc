"""The topology of a gene network: its modules, their coupling, its clustering and its degrees."""

from collections.abc import Iterable
from dataclasses import dataclass

import igraph as ig
import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.igraph_seed import seeded_igraph
from embryome.atlas.networks.degrees import PowerLawFit, fit_power_law

ALGORITHMS = ("louvain", "leiden")


@dataclass(frozen=True)
class Modules:
    """One value for each random start, and the membership that had the highest modularity."""

    modularity: Floats
    cross_module_weight: Floats
    n_modules: Ints
    best: Ints


@dataclass(frozen=True)
class Topology:
    modules: dict[str, Modules]  # by algorithm
    clustering: float
    power_law: PowerLawFit  # of the in-degrees


def numbered_graph(source: Ints, target: Ints, weight: Floats, *, size: int) -> ig.Graph:
    ends = np.column_stack([source, target])
    return ig.Graph(size, ends, directed=True, edge_attrs={"weight": weight.tolist()})


def build_graph(edges: pd.DataFrame, genes: list[str]) -> ig.Graph:
    """A directed graph from a table of `source`, `target` and `weight`."""
    source, target = (pd.Index(genes).get_indexer(edges[end]) for end in ("source", "target"))
    graph = numbered_graph(source, target, edges["weight"].to_numpy(), size=len(genes))
    graph.vs["name"] = genes
    return graph


def density(n_edges: int, n_genes: int) -> float:
    return n_edges / max(1, n_genes * (n_genes - 1))


def undirected(graph: ig.Graph) -> ig.Graph:
    """Two genes that point at each other share one edge, with the sum of the weights."""
    return graph.as_undirected(mode="collapse", combine_edges={"weight": "sum"})


def number_by_size(membership: Ints) -> Ints:
    """Module 1 is the largest."""
    order = np.argsort(-np.bincount(membership), kind="stable")
    return np.argsort(order)[membership] + 1


def partitions(graph: ig.Graph, *, algorithm: str, starts: int, rng: np.random.Generator) -> Ints:
    """Starts x genes: the modules of an undirected graph that each random start arrives at."""
    search = {
        "louvain": lambda: graph.community_multilevel(weights="weight"),
        "leiden": lambda: graph.community_leiden("modularity", weights="weight"),
    }[algorithm]
    with seeded_igraph(rng):
        return np.array([search().membership for _ in range(starts)])


def find_modules(
    graph: ig.Graph, *, algorithm: str, starts: int, rng: np.random.Generator
) -> Modules:
    """Maximises weighted modularity, with directions dropped, from several random starts."""
    graph = undirected(graph)
    weights = np.array(graph.es["weight"])
    first, second = np.array(graph.get_edgelist()).T
    found = partitions(graph, algorithm=algorithm, starts=starts, rng=rng)
    modularity = np.array([graph.modularity(row.tolist(), weights="weight") for row in found])
    crosses = found[:, first] != found[:, second]
    return Modules(
        modularity=modularity,
        cross_module_weight=(crosses * weights).sum(axis=1) / weights.sum(),
        n_modules=found.max(axis=1) + 1,
        best=number_by_size(found[modularity.argmax()]),
    )


def clustering_coefficient(graph: ig.Graph) -> float:
    """The mean over genes of the share of their neighbours' pairs that are linked, unweighted."""
    return float(undirected(graph).transitivity_avglocal_undirected(mode="zero"))


def measure_topology(
    graph: ig.Graph,
    algorithms: Iterable[str],
    *,
    starts: int,
    min_tail: int,
    rng: np.random.Generator,
) -> Topology:
    """All that the paper's Figure 4 measures."""
    return Topology(
        {name: find_modules(graph, algorithm=name, starts=starts, rng=rng) for name in algorithms},
        clustering_coefficient(graph),
        fit_power_law(np.array(graph.indegree()), min_tail=min_tail),
    )


def describe_genes(graph: ig.Graph, *, hubs: int) -> pd.DataFrame:
    """Degrees and weights of each gene. Hubs have the highest in-degree, then the most weight."""
    genes = pd.DataFrame(
        {
            "gene": graph.vs["name"],
            "in_degree": graph.indegree(),
            "out_degree": graph.outdegree(),
            "received": graph.strength(mode="in", weights="weight"),
            "sent": graph.strength(mode="out", weights="weight"),
        }
    )
    leaders = genes[genes["in_degree"] > 0].nlargest(hubs, ["in_degree", "received"])
    return genes.assign(hub=genes.index.isin(leaders.index))
