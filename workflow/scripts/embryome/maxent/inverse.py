"""The inverse of a small positive definite matrix.

At the size of an embryo's J, LAPACK's three calls spend most of their time outside arithmetic.
"""

import numba
import numpy as np

from embryome.arrays import Floats


@numba.njit(cache=True, fastmath={"contract"})
def invert(matrix: Floats) -> bool:
    """In place, by Gauss-Jordan elimination. False, leaving junk, unless it is positive definite.

    Four pivots at a time, so that the matrix passes through memory a quarter as often.
    """
    size = len(matrix)
    panel, factors = np.zeros((4, size)), np.zeros(4)
    for first in range(0, size, 4):
        count = min(4, size - first)
        for k in range(count):
            for j in range(size):
                panel[k, j] = matrix[first + k, j]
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

        factors.fill(0.0)
        for row in range(size):
            if first <= row < first + count:
                for j in range(size):
                    matrix[row, j] = panel[row - first, j]
                continue
            for k in range(count):
                factors[k], matrix[row, first + k] = matrix[row, first + k], 0.0
            a, b, c, d = factors[0], factors[1], factors[2], factors[3]
            for j in range(size):
                matrix[row, j] -= (
                    a * panel[0, j] + b * panel[1, j] + c * panel[2, j] + d * panel[3, j]
                )
    return True
