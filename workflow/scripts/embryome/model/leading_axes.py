"""The largest eigenvalues of a covariance that is known only by its products, and their axes."""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from embryome.arrays import Floats

BLOCK = 32  # vectors at a time, which share one pass over the data
MOST_VECTORS = 1024
TOLERANCE = 3e-3  # of an axis's residual, beside its eigenvalue


def orthonormal(block: Floats) -> Floats:
    return linalg.qr(block, mode="economic", check_finite=False)[0]


def leading_axes(
    times: Callable[[Floats], Floats],
    size: int,
    rank: int,
    *,
    tolerance: float = TOLERANCE,
    seed: int = 0,
) -> tuple[Floats, Floats]:
    """Ascending, by block Lanczos. `times` multiplies the matrix with columns in float32."""
    if size < 3 * rank + BLOCK:
        whole = times(np.eye(size, dtype=np.float32)).astype(float)
        return linalg.eigh(whole, subset_by_index=[size - rank, size - 1])
    most = min(MOST_VECTORS, size // BLOCK * BLOCK)
    basis, projected = np.empty((most, size), np.float32), np.zeros((most, most))
    block = orthonormal(np.random.default_rng(seed).standard_normal((size, BLOCK), np.float32))
    for end in range(BLOCK, most + 1, BLOCK):
        basis[end - BLOCK : end], known = block.T, basis[:end]
        product = times(block)
        projected[end - BLOCK : end, :end] = (overlaps := known @ product).T
        product -= known.T @ overlaps
        if end == most or (end >= 3 * rank and end % (2 * BLOCK) == 0):
            values, axes = linalg.eigh(projected[:end, :end], subset_by_index=[end - rank, end - 1])
            residuals = np.linalg.norm(product @ axes[-BLOCK:], axis=0)
            if (residuals <= tolerance * values + 1e-6 * values[-1]).all():
                break
        # Twice, because little but rounding is left of a product once the axes are all found.
        block = orthonormal(product)
        block = orthonormal(block - known.T @ (known @ block))
    return values, known.T @ axes.astype(np.float32)
