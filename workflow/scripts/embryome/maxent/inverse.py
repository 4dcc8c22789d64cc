"""The inverse of a small positive definite matrix.

At the size of an embryo's J, LAPACK's three calls spend most of their time outside arithmetic.
"""

import numba
import numpy as np

from embryome.arrays import Floats


@numba.njit(cache=True, fastmath={"contract"})
def invert(matrix: Floats) -> bool:
    """In place, by the sweep operator. False, leaving junk, unless it is positive definite.

    Four pivots at a time, so that the matrix passes through memory a quarter as often.
    Only the lower triangle is kept up.
    """
    size = len(matrix)
    panel, factors = np.zeros((4, size)), np.zeros((4, size))
    for first in range(0, size, 4):
        count = min(4, size - first)
        factors.fill(0.0)
        for k in range(count):
            for j in range(size):
                value = matrix[np.uintp(max(first + k, j)), np.uintp(min(first + k, j))]
                panel[k, j] = factors[k, j] = value
        for k in range(count):
            pivot = panel[k, first + k]
            if not pivot > 0:
                return False
            panel[k, first + k], scale = 1.0, 1 / pivot
            for j in range(size):
                panel[k, j] *= scale
            for other in range(count):
                if other != k:
                    factor, panel[other, first + k] = panel[other, first + k], 0.0
                    for j in range(size):
                        panel[other, j] -= factor * panel[k, j]

        for row in range(size):
            a, b, c, d = factors[0, row], factors[1, row], factors[2, row], factors[3, row]
            for j in range(min(size, (row | 15) + 1)):  # in whole vectors
                partial = matrix[row, j] - a * panel[0, j] - b * panel[1, j]
                matrix[row, j] = partial - c * panel[2, j] - d * panel[3, j]
        for k in range(count):
            pivot_row = np.uintp(first + k)
            for j in range(size):
                value = -panel[k, j] if first <= j < first + count else panel[k, j]
                matrix[pivot_row, j] = matrix[j, pivot_row] = value
    for row in range(size):  # the sweeps leave the inverse negated
        for j in range(row + 1):
            matrix[row, j] = matrix[j, row] = -matrix[row, j]
    return True
