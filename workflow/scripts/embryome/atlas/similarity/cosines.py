"""The exact mean and variance of the cosines between all pairs of vectors, in linear time."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from embryome.arrays import Ints

LEVELS = ("time", "domain", "cell_type")  # the groups of an embryo's cells that are compared
Array = Any  # NumPy's or torch's: the arithmetic below is the same for both


def coded(codes: Ints, names: Iterable[str]) -> pd.Categorical:
    """Names for millions of rows. The categories are sorted, so that they order as text does."""
    places, ordered = pd.factorize(pd.Index(list(names), dtype=object), sort=True)
    return pd.Categorical.from_codes(places[codes], ordered)


def pair_moments(units: Array, present: Array) -> tuple[Array, Array]:
    """For each group of unit vectors, the mean and variance of the cosines of its distinct pairs.

    `units` is groups x rows x width. `present` is groups x rows, with 1 for a vector and 0 for
    padding, and marks at least two rows of each group.

    Cosines can crowd near 1, where E[c²] - E[c]² would lose every digit. With u = centre + offset,
    both moments follow from the small offsets alone. Their Gram matrix has the same norm
    whichever way it is multiplied, so the smaller one is used.
    """
    n = present.sum(1)
    centre = present[:, None, :] @ units / n[:, None, None]
    offsets = units - centre
    offsets *= present[:, :, None]
    gram = offsets @ offsets.mT if units.shape[1] <= units.shape[2] else offsets.mT @ offsets

    spread = gram.diagonal(0, 1, 2).sum(1) / n
    along_centre = ((centre @ offsets.mT) ** 2).sum((1, 2))
    # Squared deviations from |centre|², over all ordered pairs less those of a vector with itself.
    squares = 2 * n * along_centre + (gram**2).sum((1, 2)) - n * spread**2
    variance = squares / (n * (n - 1)) - (spread / (n - 1)) ** 2
    return 1 - spread * n / (n - 1), variance.clip(0, None)
