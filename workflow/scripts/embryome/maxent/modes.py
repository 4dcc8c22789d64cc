"""The collective modes of a model: the principal axes of its covariance."""

from dataclasses import dataclass

import numpy as np

from embryome.arrays import Bools, Floats
from embryome.maxent.model import Model

# Modes whose variances differ by less than this share can be mixed at will.
TIE = 1e-3


@dataclass(frozen=True)
class Modes:
    variances: Floats  # falling
    patterns: Floats  # modes x cells of the whole embryo x PCs, each of length 1
    opposed: Bools  # whether the two sides move against each other

    @property
    def shares(self) -> Floats:
        return self.variances / self.variances.sum()

    @property
    def vectors(self) -> Floats:
        return self.patterns.reshape(len(self.patterns), -1)

    @property
    def tied(self) -> Bools:
        """Whether a mode has the variance of another, which makes its pattern arbitrary."""
        close = self.variances[1:] > (1 - TIE) * self.variances[:-1]
        return np.append(close, False) | np.append(False, close)


def collective_modes(model: Model, parameters: Floats) -> Modes:
    return principal_modes(model.inverses(parameters), model.layout.n_pcs)


def principal_modes(inverses: Floats, n_pcs: int) -> Modes:
    """From the inverse of each half of J."""
    variances, axes = np.linalg.eigh(inverses)
    vectors = axes.swapaxes(1, 2).reshape(variances.size, -1)
    largest = np.abs(vectors).argmax(axis=1)
    vectors = vectors * np.sign(vectors[np.arange(len(vectors)), largest])[:, None]
    opposed = np.arange(variances.size) >= variances.shape[1]
    if len(inverses) == 2:
        vectors = np.hstack([vectors, np.where(opposed[:, None], -vectors, vectors)]) / np.sqrt(2)
    order = np.argsort(-variances.ravel(), kind="stable")
    patterns = vectors[order].reshape(len(order), -1, n_pcs)
    return Modes(variances.ravel()[order], patterns, opposed[order])


def profile_overlap(patterns: Floats, profile: Floats) -> Floats:
    """Each mode's cosine with a profile over the cells, in whichever mix of PCs suits it best."""
    return np.linalg.norm(profile @ patterns, axis=-1) / np.linalg.norm(profile)


def feature_loadings(pattern: Floats, components: Floats) -> tuple[Floats, Floats]:
    """Each feature's share of one mode, and its signed loading on the mode's main spatial shape.

    `components` is PCs x features. The sign is that of the feature's change in the cell that moves
    the most.
    """
    shapes, _, mixes = np.linalg.svd(pattern, full_matrices=False)
    strongest = np.abs(shapes[:, 0]).round(12).argmax()
    loadings = np.sign(shapes[strongest, 0]) * mixes[0] @ components
    return np.square(pattern @ components).sum(axis=0), loadings


def random_directions(size: int, count: int, *, rng: np.random.Generator) -> Floats:
    """What a uniformly random rotation makes of any `count` orthonormal rows."""
    return np.linalg.qr(rng.standard_normal((size, count)))[0].T
