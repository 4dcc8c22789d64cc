"""A UMAP of cell embeddings: igraph's, which needs no compiling, on exact cosine neighbours."""

import logging

import igraph as ig
import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.igraph_seed import seeded_igraph
from embryome.streams import stream

log = logging.getLogger(__name__)

BLOCK_ENTRIES = 4_000_000
START_RADIUS = 10  # as in the reference implementation
EPOCHS = 200  # rounds in which the layout is improved


def nearest_neighbours(units: Floats, k: int) -> tuple[Ints, Floats]:
    """Each unit vector's k nearest others, and their cosine distances."""
    neighbours, distances = np.empty((len(units), k), int), np.empty((len(units), k))
    for rows in np.array_split(np.arange(len(units)), 1 + len(units) ** 2 // BLOCK_ENTRIES):
        distance = 1 - units[rows] @ units.T
        distance[np.arange(len(rows)), rows] = np.inf
        neighbours[rows] = np.sort(np.argpartition(distance, k - 1, axis=1)[:, :k], axis=1)
        distances[rows] = np.take_along_axis(distance, neighbours[rows], axis=1)
    return neighbours, distances.clip(min=0)


def umap_coordinates(
    embeddings: Floats, *, neighbours: int, min_dist: float, rng: np.random.Generator
) -> Floats:
    """Two coordinates for each cell. Embeddings may share a large mean, which is removed first."""
    units = embeddings - embeddings.mean(axis=0, dtype=np.float64)
    units /= np.linalg.norm(units, axis=1, keepdims=True).clip(min=1e-12)
    k = min(neighbours, len(units)) - 1
    nearest, distances = nearest_neighbours(units, k)
    edges = np.column_stack([np.repeat(np.arange(len(units)), k), nearest.ravel()])

    axes = np.linalg.eigh(units.T @ units).eigenvectors[:, [-1, -2]]
    start = units @ (axes * np.copysign(1, axes.sum(axis=0)))
    start *= START_RADIUS / np.abs(start).max().clip(min=1e-12)
    # The layout magnifies the last digits, which depend on the number of threads.
    start, distances = start.round(4), distances.round(6)
    with seeded_igraph(rng):
        layout = ig.Graph(n=len(units), edges=edges.tolist(), directed=True).layout_umap(
            dist=distances.ravel().tolist(), seed=start.tolist(), min_dist=min_dist, epochs=EPOCHS
        )
    return np.array(layout.coords)


def umap(
    embeddings: Floats,
    cells: pd.DataFrame,
    *,
    max_cells: int,
    neighbours: int,
    min_dist: float,
    seed: int,
) -> pd.DataFrame:
    """The rows of `cells`, or a random sample of them, with `umap_1` and `umap_2`."""
    rng = stream(seed, "atlas.umap")
    sample = np.sort(rng.choice(len(cells), min(max_cells, len(cells)), replace=False))
    log.debug(f"Laying out {len(sample)} of {len(cells)} cells")
    points = umap_coordinates(
        embeddings[sample], neighbours=neighbours, min_dist=min_dist, rng=rng
    ).round(4)
    return cells.iloc[sample].assign(umap_1=points[:, 0], umap_2=points[:, 1])
