"""The main axes along which cells differ, and how much each gene says about them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.utils.extmath import randomized_svd
from threadpoolctl import threadpool_limits

from embryome.arrays import Floats, Ints
from embryome.model.tokens import FIRST_GENE

MOST_CELLS = 20_000
PRIOR_TOTAL = 5  # shrinks the genes that few cells hold
POWER_ITERATIONS = 4
ALWAYS_PREDICTED, SOMETIMES_PREDICTED = 3000, 1000
DAMPING = 0.25  # of common genes. At 0.5, what varies in their levels is lost among rare genes.


class GeneAxes(NamedTuple):
    loadings: Floats  # genes x axes, each axis scaled by its singular value
    totals: Floats  # of each gene's log counts, with the prior

    @property
    def information(self) -> Floats:
        """A gene's part of the variance along the axes."""
        return np.square(self.loadings).sum(axis=1)


def some_cells(cells: Ints, most: int, rng: np.random.Generator) -> Ints:
    return np.sort(rng.permutation(cells)[:most])


def by_information(information: Floats) -> Ints:
    """The tokens of genes, with the most informative first."""
    return FIRST_GENE + np.argsort(-information[FIRST_GENE:], kind="stable")


def genes_to_predict(ordered: Ints, rng: np.random.Generator) -> Ints:
    """One step's softmax covers the most informative genes, and a fresh sample of the others."""
    always, others = np.split(ordered, [ALWAYS_PREDICTED])
    sample = rng.choice(others, min(SOMETIMES_PREDICTED, len(others)), replace=False)
    return np.sort(np.concatenate([always, sample]))


def log_counts(counts: csr_matrix) -> csr_matrix:
    """After each cell is scaled to the median total."""
    totals = np.maximum(counts.sum(axis=1).A1, 1)
    return (
        diags((np.median(totals) / totals).astype(np.float32)) @ counts.astype(np.float32)
    ).log1p()


def gene_axes(counts: csr_matrix, cells: Ints, *, rank: int, rng: np.random.Generator) -> GeneAxes:
    """The SVD of scaled log counts, whose first axis is only their mean and is dropped."""
    logs = log_counts(counts[some_cells(cells, MOST_CELLS, rng)])
    depths, totals = logs.sum(axis=1).A1, logs.sum(axis=0).A1 + np.float32(PRIOR_TOTAL)
    scaled = diags(np.maximum(depths, np.float32(1e-6)) ** -0.5) @ logs @ diags(totals**-DAMPING)
    with threadpool_limits(1, "blas"):  # or rounding would make the tokens depend on the threads
        _, sizes, axes = randomized_svd(
            scaled.tocsr(),
            min(rank + 1, *logs.shape),
            n_iter=POWER_ITERATIONS,
            random_state=int(rng.integers(2**31)),
        )
    return GeneAxes(axes[1:].T * sizes[1:], totals)
