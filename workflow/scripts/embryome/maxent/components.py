"""Principal components of what is left, and how many of them stand above noise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from embryome.arrays import Floats
from embryome.maxent.covariances import Cells
from embryome.maxent.residuals import Remove

NULL_QUANTILE = 0.95


def singular_values(matrix: Floats) -> Floats:
    """Falling. From the smaller Gram matrix, which is several times faster than an SVD."""
    gram = matrix @ matrix.T if matrix.shape[0] < matrix.shape[1] else matrix.T @ matrix
    return np.sqrt(np.maximum(np.linalg.eigvalsh(gram)[::-1], 0))


def principal_components(residuals: Floats, n_pcs: int) -> Floats:
    """PCs x genes, each signed so that its loadings sum above zero."""
    loadings = np.linalg.svd(residuals, full_matrices=False)[2][:n_pcs]
    return loadings * np.where(loadings.sum(axis=1, keepdims=True) < 0, -1, 1)


@dataclass(frozen=True)
class Null:
    spectrum: Floats  # the mean singular values of the permuted residuals
    threshold: float  # what their largest one stays under, 19 times in 20


def permuted_spectra(
    values: Floats, cells: Cells, remove: Remove, *, rng: np.random.Generator
) -> Iterator[Floats]:
    """Endless. Permutes each gene's residuals over the cells, which keeps its distribution.

    The removal packs the variance into fewer dimensions, and that alone lifts singular values. So
    it is repeated on each permutation, and every gene is then given its variance back.
    """
    residuals = remove(values, cells).residuals
    known, sizes = values - residuals, np.linalg.norm(residuals, axis=0)
    while True:
        permuted = remove(known + rng.permuted(residuals, axis=0), cells).residuals
        left = np.linalg.norm(permuted, axis=0)
        yield singular_values(permuted * sizes / np.where(left > 0, left, 1))


def summarise_null(spectra: Sequence[Floats]) -> Null:
    largest = np.quantile([spectrum[0] for spectrum in spectra], NULL_QUANTILE, method="higher")
    return Null(np.mean(spectra, axis=0), float(largest))


def permutation_null(
    values: Floats, cells: Cells, remove: Remove, *, permutations: int, rng: np.random.Generator
) -> Null:
    return summarise_null([*islice(permuted_spectra(values, cells, remove, rng=rng), permutations)])


def most_components(leverage: Floats, cells: Cells, n_genes: int) -> int:
    """Beyond the residual degrees of freedom of any type, its covariance has no inverse."""
    return min(n_genes, round(float((cells.by_type @ (1 - leverage)).min())))
