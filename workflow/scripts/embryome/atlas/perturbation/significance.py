"""The two tests that a predicted change must pass: against control genes, and in the counts."""

import numpy as np
from scipy import special, stats
from scipy.sparse import csr_matrix, diags

from embryome.arrays import Floats, Ints

MIN_CONTROLS = 10
# A median absolute deviation is as precise as a standard deviation of this share of the sample.
MAD_EFFICIENCY = 0.37


def medians(values: Floats) -> Floats:
    """Of each column. Sorting such short ones is several times as fast as `np.median`."""
    ordered = np.sort(np.ascontiguousarray(values.T), axis=1)
    return (ordered[:, (len(values) - 1) // 2] + ordered[:, len(values) // 2]) / 2


def p_against_controls(changes: Floats, controls: Floats) -> Floats:
    """Whether each gene changes more, in its own direction, than under `controls` x genes.

    Centre and spread are robust, since a few controls will share a programme with any gene.
    """
    if (size := len(controls)) < MIN_CONTROLS:
        return np.ones(len(changes))
    centre = medians(controls)
    spread = medians(np.abs(controls - centre)) / special.ndtri(0.75)
    spread *= np.sqrt(1 + np.pi / 2 / size)  # the centre is an estimate too
    t = np.sign(changes) * (changes - centre) / np.where(spread > 0, spread, np.inf)
    return np.minimum(1, 2 * special.stdtr(MAD_EFFICIENCY * size, -t))


class Coexpression:
    """Tests whether genes go together over some cells, once depth is allowed for."""

    def __init__(self, counts: csr_matrix) -> None:
        depths = counts.sum(axis=1).A1.astype(np.float64)
        self.logs = (diags(np.median(depths) / depths) @ counts).log1p().tocsc()
        self.trends = np.linalg.qr(np.vander(np.log(depths / np.median(depths)), 3)).Q
        mean, square, cube = (self.logs.power(k).mean(axis=0).A1 for k in (1, 2, 3))
        explained = np.square(self.logs.T @ self.trends).sum(axis=1)
        self.variances = np.maximum(square - explained / len(depths), 1e-12)
        third_moments = cube - 3 * mean * square + 2 * mean**3
        self.skews = third_moments / np.maximum(square - mean**2, 1e-12) ** 1.5

    def p_values(self, genes: Ints, others: Ints, signs: Floats) -> Floats:
        """Two-sided, and 1 unless the correlation with the sum of `genes` has the given sign.

        The null has the skew that shuffling gives, without which two rare genes that meet by
        chance in a cell or two would pass.
        """
        own = self.logs[:, genes].sum(axis=1).A1
        own -= self.trends @ (self.trends.T @ own)
        if (length := np.linalg.norm(own)) < 1e-9:
            return np.ones(len(others))
        z = (self.logs.T @ own)[others] / (length * np.sqrt(self.variances[others]))
        skews = self.skews[others] * np.sum((own / length) ** 3)
        # A tail that the skew shortens is taken as normal, which errs on the safe side.
        return np.minimum(1, 2 * stats.pearson3.sf(signs * z, np.maximum(signs * skews, 0)))
