"""How well a cell's nearest neighbours predict its labels."""

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.decomposition import PCA
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import normalize

from embryome.arrays import Floats, Ints

COMPONENTS = 50
FOLDS = 5


def principal_components(counts: csr_matrix, *, rng: np.random.Generator) -> Floats:
    """Of log(1 + count), after each cell is scaled to the median total."""
    median_total = np.median(np.asarray(counts.sum(axis=1)))
    logs = (normalize(counts.astype(np.float32), norm="l1") * np.float32(median_total)).log1p()
    n_components = min(COMPONENTS, min(counts.shape) - 1)
    pca = PCA(n_components, svd_solver="arpack", random_state=int(rng.integers(2**31)))
    return pca.fit_transform(logs)


def random_folds(n_cells: int, *, rng: np.random.Generator) -> Ints:
    return rng.permutation(n_cells) % FOLDS


def is_predicted(embeddings: Floats, labels: Ints, folds: Ints, *, neighbours: int) -> Floats:
    """1 where the vote of the nearest cells of other folds is right, by cosine after centring.

    All are NaN if some fold leaves too few cells outside it, or there is only one label.
    """
    if len(np.unique(labels)) < 2 or len(folds) - np.bincount(folds).max() < neighbours:
        return np.full(len(labels), np.nan)
    units = normalize(embeddings - embeddings.mean(axis=0))
    voter = KNeighborsClassifier(neighbours, algorithm="brute")
    predicted = cross_val_predict(voter, units, labels, groups=folds, cv=LeaveOneGroupOut())
    return (predicted == labels).astype(float)
