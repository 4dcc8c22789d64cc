"""The curvature of a Gaussian's log likelihood, in parameters that J is linear in."""

import numba
import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints

Rows = tuple[Ints, Ints, Floats]  # of a design, in sorted CSR form


def arrays(design: sparse.csr_array) -> Rows:
    return design.indptr.astype(np.int64), design.indices.astype(np.int64), design.data


@numba.njit(cache=True, fastmath=True)
def _fill_crossed(curvature: Floats, design: Rows, inverses: Floats) -> None:
    """Column a gets the rows up to a, and all those that have no column of their own."""
    starts, columns, weights = design
    copies, size = inverses.shape[0], inverses.shape[1]
    rows = inverses.reshape(copies * size, size)
    half, first, second = columns // size**2, columns // size % size, columns % size
    mirrored = (half * size + second) * size + first
    left, right = np.empty((size, size)), np.empty((size, size))
    moved = np.empty((copies, size, size))
    flat = moved.reshape(-1)
    for a in range(curvature.shape[1]):
        entry = starts[a]
        for part in range(copies):  # inverse H inverse, from the rows of H that are not zero
            count = 0
            while entry < starts[a + 1] and half[entry] == part:
                row = first[entry]
                for at in range(size):
                    left[count, at], right[count, at] = rows[part * size + row, at], 0.0
                while entry < starts[a + 1] and half[entry] == part and first[entry] == row:
                    other, weight = part * size + second[entry], weights[entry]
                    for at in range(size):
                        right[count, at] += weight * rows[other, at]
                    entry += 1
                count += 1
            if count:
                np.dot(left[:count].T, right[:count], moved[part])
            else:
                moved[part].fill(0.0)
        for b in range(len(curvature)):
            if b <= a or b >= curvature.shape[1]:
                total = 0.0
                for entry in range(starts[b], starts[b + 1]):
                    total += weights[entry] * (flat[columns[entry]] + flat[mirrored[entry]])
                curvature[b, a] = 2 * total


@numba.njit(cache=True, fastmath=True)
def _fill_own(curvature: Floats, design: Rows, inverses: Floats) -> None:
    starts, columns, weights = design
    size = inverses.shape[1]
    half, first, second = columns // size**2, columns // size % size, columns % size
    for a in range(len(curvature)):
        total = 0.0
        for e in range(starts[a], starts[a + 1]):
            inverse, p, q = inverses[half[e]], first[e], second[e]
            for f in range(starts[a], starts[a + 1]):
                if half[e] == half[f]:
                    r, s = first[f], second[f]
                    both = inverse[p, r] * inverse[q, s] + inverse[p, s] * inverse[q, r]
                    total += weights[e] * weights[f] * both
        curvature[a] = 2 * total


def curvature(design: sparse.csr_array, inverses: Floats, *, among: int) -> Floats:
    """Of -log det J: every row of the design against the first `among`.

    It is quickest if the rows with the fewest entries come first.
    """
    crossed = np.zeros((design.shape[0], among))
    _fill_crossed(crossed, arrays(design), inverses)
    crossed[:among] += np.triu(crossed[:among], 1).T
    return crossed


def own_curvature(design: sparse.csr_array, inverses: Floats) -> Floats:
    """Each row against itself, for rows of a few entries."""
    own = np.empty(design.shape[0])
    _fill_own(own, arrays(design), inverses)
    return own
