"""How each parameter of a model moves its type-level covariances."""

import numba
import numpy as np

from embryome.arrays import Floats, Ints


@numba.njit(cache=True, fastmath=True)
def fill_jacobian(
    effects: Floats,
    parameters: Ints,
    design: tuple[Ints, Ints, Floats],
    inverses: Floats,
    types: Ints,
    scales: Floats,
) -> None:
    """Writes a set of covariance blocks into `effects` for each of the `parameters`.

    A change dJ moves the inverse by -inverse dJ inverse. One row of dJ makes that an outer
    product u v', which is summed straight into types, so no full matrix is ever formed.
    `design` is `Model.design` in sorted CSR form, and `scales` turns a block's sum into its mean.
    """
    starts, columns, weights = design
    copies, size = inverses.shape[0], inverses.shape[1]
    n_pcs, n_types = size // len(types), types.max() + 1
    width = n_types * n_pcs
    rows = inverses.reshape(copies * size, size)
    v, pooled_u, pooled_v = np.empty(size), np.empty(width), np.empty(width)
    own, pairs = np.empty((width, n_pcs)), np.empty((width, width))

    for slot in range(len(parameters)):
        own.fill(0.0)
        pairs.fill(0.0)
        entry, end = starts[parameters[slot]], starts[parameters[slot] + 1]
        while entry < end:
            row = columns[entry] // size
            first_row = row // size * size
            v.fill(0.0)
            while entry < end and columns[entry] // size == row:
                other, weight = first_row + columns[entry] % size, weights[entry]
                for at in range(size):
                    v[at] += weight * rows[other, at]
                entry += 1
            pooled_u.fill(0.0)
            pooled_v.fill(0.0)
            for cell in range(len(types)):
                source, target = cell * n_pcs, types[cell] * n_pcs
                for i in range(n_pcs):
                    u = rows[row, source + i]
                    pooled_u[target + i] += u
                    pooled_v[target + i] += v[source + i]
                    for j in range(n_pcs):
                        own[target + i, j] += u * v[source + j]
            # The left-right half cancels in any sum over both sides.
            if row < size:
                for a in range(width):
                    u = copies * pooled_u[a]
                    for b in range(width):
                        pairs[a, b] += u * pooled_v[b]

        block = n_types
        for first in range(n_types):
            a = first * n_pcs
            for second in range(first, n_types):
                b = second * n_pcs
                for i in range(n_pcs):
                    for j in range(n_pcs):
                        total = pairs[a + i, b + j] + pairs[b + j, a + i]
                        if first == second:
                            same_cell = own[a + i, j] + own[a + j, i]
                            effects[slot, first, i, j] = -scales[first] * same_cell
                            total -= same_cell
                        effects[slot, block, i, j] = -scales[block] * total
                block += 1
