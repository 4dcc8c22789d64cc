"""When a test that draws from its null has drawn enough for the seed not to matter."""

import numpy as np
from scipy.special import bdtr, bdtrc

from embryome.arrays import Floats

RISK = 0.01  # that draws like these come from a p on the other side of the level
FAR_BEYOND = 10  # times rarer than the null's largest draw, if its tail is exponential
FEWEST_FOR_TAIL = 10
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
    finite = null[np.isfinite(null)]
    if count or len(finite) < FEWEST_FOR_TAIL:
        return False
    tail = (finite.max() - np.median(finite)) / np.log(len(finite) / 2)
    return bool(observed > finite.max() + tail * np.log(FAR_BEYOND))
