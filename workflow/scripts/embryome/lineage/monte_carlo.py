"""When a test that draws from its null has drawn enough for the seed not to matter."""

import numpy as np
from scipy.special import bdtr, bdtrc

from embryome.arrays import Floats

RISK = 0.01  # that draws like these come from a p on the other side of the level
FAR_BEYOND = 2  # times as far from the null's median as its largest draw
MOST_BATCHES = 10  # a p that is still unsettled after so many is the level itself, for any use


def as_extreme(observed: float, null: Floats) -> int:
    return int((null >= observed - 1e-9).sum())


def p_value(observed: float, null: Floats) -> float:
    return (1 + as_extreme(observed, null)) / (1 + len(null))


def is_settled(observed: float, null: Floats, level: float) -> bool:
    """Whether more draws would leave p on the same side of the level.

    >>> null = np.linspace(0, 1, 199)
    >>> [is_settled(observed, null, 0.05) for observed in (0.5, 0.95, 0.999)]
    [True, False, True]
    """
    count, draws = as_extreme(observed, null), len(null)
    if p_value(observed, null) > level:
        return count > 0 and bool(bdtrc(count - 1, draws, level) <= RISK)
    if bdtr(count, draws, level) <= RISK:
        return True
    if count:
        return False
    middle = float(np.quantile(null, 0.5, method="higher"))
    return middle > -np.inf and observed - middle > FAR_BEYOND * (null.max() - middle)
