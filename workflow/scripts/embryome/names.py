"""The one order of an atlas's cells and genes."""

from collections.abc import Iterable

import numpy as np

from embryome.arrays import Ints


def name_order(names: Iterable[str]) -> Ints:
    """Shorter names come first, so that numbered ones keep their order.

    >>> name_order(["cell10", "cell9", "cell1"]).tolist()
    [2, 1, 0]
    """
    keys = [(len(name), name) for name in names]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
