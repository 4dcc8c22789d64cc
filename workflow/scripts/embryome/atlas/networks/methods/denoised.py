"""Co-expression along the axes that stand above the noise, shrunk where a gene is ill measured."""

from collections.abc import Callable

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.utils.sparsefuncs import inplace_column_scale, inplace_row_scale

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.edges import Method
from embryome.atlas.networks.gene_vectors import by_products
from embryome.atlas.networks.method import MethodRecipe
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens

AXES = 60  # the last of which is taken as the level of the noise
SHRINKAGE = 2  # in units of a vector's sampling variance
MOST_CELLS_FOR_DENSE = 1500  # beyond which an iterative solver finds the same axes sooner


def nuisances(depths: Floats, batches: Ints) -> Floats:
    """An orthonormal basis of what depth and batch alone do to the scaled cells."""
    own_batch = batches[:, None] == np.unique(batches)
    roots = np.sqrt(depths)[:, None]
    return linalg.orth(np.hstack([own_batch * roots, 1 / roots]), rcond=1e-9)


def leading_axes(scaled: sparse.csr_matrix, removed: Floats, rank: int) -> tuple[Floats, Floats]:
    """The largest variances, ascending, and their axes over cells, with `removed` taken out."""
    size = len(removed)

    def without(values: Floats) -> Floats:
        return values - removed @ (removed.T @ values)

    if size <= MOST_CELLS_FOR_DENSE:
        dense = scaled.astype(np.float32).toarray()
        products = without(without(dense @ dense.T).T)
        return linalg.eigh(products, subset_by_index=[size - rank, size - 1])
    operator = LinearOperator(
        (size, size), lambda axis: without(scaled @ (scaled.T @ without(axis))), dtype=float
    )
    return eigsh(operator, rank, v0=np.sin(np.arange(1, size + 1)), tol=1e-5)


def denoised_vectors(logs: sparse.csr_matrix, batches: Ints) -> Floats:
    """From cells x genes of log(1 + count), a vector for each gene, no longer than 1."""
    depths = logs.sum(axis=1, dtype=float).A1
    has_any = depths > 0
    scaled, batches, depths = logs[has_any].astype(float), batches[has_any], depths[has_any]
    nothing = np.zeros((logs.shape[1], 1))
    if len(depths) < 2:
        return nothing
    # A deep cell's counts vary more, and this gives all cells the same noise.
    inplace_row_scale(scaled, depths**-0.5)
    removed = nuisances(depths, batches)
    squares = scaled.power(2).sum(axis=0).A1
    left = squares - np.square(scaled.T @ removed).sum(axis=1)
    inplace_column_scale(scaled, np.where(left > 1e-6 * squares, left, np.inf) ** -0.5)
    room = min(len(depths) - removed.shape[1], int(np.count_nonzero(squares)))
    if room < 2:
        return nothing
    variances, axes = leading_axes(scaled, removed, min(AXES, 1 + max(1, room // 2)))
    is_signal = variances > max(variances[0], 1e-4)
    if not is_signal.any():
        return nothing
    weights = (1 - variances[0] / variances[is_signal]) / np.sqrt(variances[is_signal])
    loadings = scaled.T @ (axes[:, is_signal] * weights)
    noise = np.square(weights).sum() / len(depths)
    return loadings / np.sqrt(np.square(loadings).sum(axis=1, keepdims=True) + SHRINKAGE * noise)


def denoiser(tokens: Tokens) -> Callable[[Ints, Ints], Floats]:
    batches = np.zeros(len(tokens.ids), dtype=int) if tokens.batches is None else tokens.batches

    def vectors(cells: Ints, genes: Ints) -> Floats:
        counts = tokens.counts[cells][:, genes]
        return denoised_vectors(counts.astype(np.float32).log1p(), batches[cells])

    return vectors


def by_denoising(encoder: Encoder, tokens: Tokens) -> Method:
    return by_products(denoiser(tokens), tokens, encoder.device)


RECIPE = MethodRecipe(by_denoising, reads_counts=True, uses_model=False)
