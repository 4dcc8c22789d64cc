"""Where each gene lies in the picture of a network: in its module's disc, beside its partners."""

import igraph as ig
import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.atlas.igraph_seed import seeded_igraph
from embryome.atlas.networks.topology import build_graph, undirected

GAP = 0.03  # between discs whose areas add up to that of the unit circle
ROUNDS = 300
DRAWN_PER_GENE = 2


def filled_disc(graph: ig.Graph) -> Floats:
    """A force layout, spread evenly over the unit circle. In a large one, only near genes repel."""
    points = np.array(graph.layout_fruchterman_reingold(niter=100, grid="auto").coords) @ [1, 1j]
    points -= points.mean()
    radii = np.sqrt((np.abs(points).argsort().argsort() + 0.5) / len(points))
    return radii * np.exp(1j * np.angle(points))


def packed(centres: Floats, radii: Floats) -> Floats:
    """Pulls discs together, and pushes those that overlap apart. Points are complex numbers."""
    centres = (centres - centres.mean()) / (centres.std() or 1)
    apart = radii[:, None] + radii + GAP
    np.fill_diagonal(apart, 0)
    for pull in np.linspace(0.05, -0.02, ROUNDS).clip(0):
        offsets = centres[:, None] - centres
        pushes = (apart - np.abs(offsets)).clip(0) * np.exp(1j * np.angle(offsets))
        centres = centres * (1 - pull) + pushes.sum(axis=1) / 2
    return centres


def drawn_edges(genes: pd.DataFrame, edges: pd.DataFrame) -> pd.DataFrame:
    """Each gene's strongest edges, since all of them would blacken the picture."""
    edges = edges[edges["source"].isin(genes["gene"]) & edges["target"].isin(genes["gene"])]
    ranked = edges.sort_values("weight", ascending=False, kind="stable")
    return ranked.groupby("source").head(DRAWN_PER_GENE)[["source", "target", "weight"]]


def places(genes: pd.DataFrame, edges: pd.DataFrame, *, rng: np.random.Generator) -> pd.DataFrame:
    """The `x` and `y` of one stage's genes. Modules that share many edges start side by side."""
    graph = undirected(build_graph(edges, genes["gene"].tolist()))
    module, _ = pd.factorize(genes["module"])
    modules = ig.VertexClustering(graph, module.tolist())
    radii = np.sqrt(np.bincount(module) / len(module))
    points = np.zeros(len(genes), complex)
    with seeded_igraph(rng):
        between = modules.cluster_graph(combine_edges={"weight": "sum"})
        weights = between.es["weight"] if between.ecount() else None
        start = between.layout_fruchterman_reingold(weights=weights)
        centres = packed(np.array(start.coords) @ [1, 1j], radii)
        for members, centre, radius in zip(modules, centres, radii, strict=True):
            points[members] = centre + radius * filled_disc(graph.induced_subgraph(members))
    return pd.DataFrame({"x": points.real, "y": points.imag}, genes.index).round(4)
