"""Co-expression along the axes that stand above the noise, shrunk where a gene is ill measured."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import linalg

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.edges import Method
from embryome.atlas.networks.gene_vectors import by_products
from embryome.atlas.networks.log_counts import LogCounts
from embryome.atlas.networks.method import MethodRecipe
from embryome.model.encoder import Encoder
from embryome.model.leading_axes import leading_axes
from embryome.model.tokens import Tokens

AXES = 60  # the last of which is taken as the level of the noise
SHRINKAGE = 2  # in units of a vector's sampling variance
MOST_CELLS_FOR_DENSE = 1500  # beyond which an iterative solver finds the same axes sooner


def nuisances(depths: Floats, batches: Ints) -> Floats:
    """An orthonormal basis of what depth and batch alone do to the scaled cells."""
    own_batch = batches[:, None] == np.unique(batches)
    roots = np.sqrt(depths)[:, None]
    return linalg.orth(np.hstack([own_batch * roots, 1 / roots]), rcond=1e-9)


def denoised_vectors(logs: LogCounts, cells: Ints, genes: Ints, batches: Ints) -> Floats:
    """A vector for each gene, no longer than 1. `batches` has that of every cell of the atlas."""
    depths = logs.over_genes(cells, genes, np.ones((len(genes), 1), np.float32))[:, 0]
    cells, depths = cells[depths > 0], depths[depths > 0].astype(float)
    nothing = np.zeros((len(genes), 1))
    if len(cells) < 2:
        return nothing
    # A deep cell's counts vary more, and this gives all cells the same noise.
    per_cell, removed = depths[:, None] ** -0.5, nuisances(depths, batches[cells])
    squares = logs.over_cells(cells, genes, per_cell**2, power=2)[:, 0]
    left = squares - np.square(logs.over_cells(cells, genes, per_cell * removed)).sum(axis=1)
    per_gene: Floats = np.where(left > 1e-6 * squares, left, np.inf)[:, None] ** -0.5
    room = min(len(cells) - removed.shape[1], int(np.count_nonzero(squares)))
    if room < 2:
        return nothing
    per_cell, per_gene, removed = (
        each.astype(np.float32) for each in (per_cell, per_gene, removed)
    )

    def without(axes: Floats) -> Floats:
        return axes - removed @ (removed.T @ axes)

    def along(axes: Floats) -> Floats:
        return per_gene * logs.over_cells(cells, genes, per_cell * without(axes))

    def covariance(axes: Floats) -> Floats:
        return without(per_cell * logs.over_genes(cells, genes, per_gene * along(axes)))

    size, rank = len(cells), min(AXES, 1 + max(1, room // 2))
    if size <= MOST_CELLS_FOR_DENSE:
        scaled = per_cell * logs.dense(cells, genes) * per_gene.T
        products = without(without((scaled @ scaled.T).astype(float)).T)
        variances, axes = linalg.eigh(products, subset_by_index=[size - rank, size - 1])
    else:
        variances, axes = leading_axes(covariance, size, rank)
    is_signal = variances > max(variances[0], 1e-4)
    if not is_signal.any():
        return nothing
    weights = (1 - variances[0] / variances[is_signal]) / np.sqrt(variances[is_signal])
    loadings = along((axes[:, is_signal] * weights).astype(np.float32))
    noise = np.square(weights).sum() / len(cells)
    return loadings / np.sqrt(np.square(loadings).sum(axis=1, keepdims=True) + SHRINKAGE * noise)


def denoiser(tokens: Tokens) -> Callable[[Ints, Ints], Floats]:
    batches = np.zeros(len(tokens.ids), dtype=int) if tokens.batches is None else tokens.batches
    return partial(denoised_vectors, LogCounts(tokens.counts), batches=batches)


def by_denoising(encoder: Encoder, tokens: Tokens) -> Method:
    return by_products(denoiser(tokens), tokens, encoder.device)


RECIPE = MethodRecipe(by_denoising, reads_counts=True, uses_model=False)
