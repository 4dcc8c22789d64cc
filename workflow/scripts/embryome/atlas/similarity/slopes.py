"""Theil-Sen lines through many sets of points at once: one set in each row."""

import numpy as np

from embryome.arrays import Floats

MIN_POINTS_TO_FIT = 4


def row_medians(values: Floats) -> Floats:
    """Of the values that exist. NumPy's own loops over the rows, and warns of an empty one."""
    n = np.isfinite(values).sum(axis=1)
    middles = np.column_stack([(n - 1) // 2, n // 2])
    return np.take_along_axis(np.sort(values, axis=1), middles, axis=1).mean(axis=1)


def theil_sen(x: Floats, y: Floats) -> Floats:
    """The slope and intercept of each row of points. Pairs with the same x have no slope."""
    first, second = np.triu_indices(x.shape[1], 1)
    run = x[:, second] - x[:, first]
    slope = row_medians((y[:, second] - y[:, first]) / np.where(run == 0, np.nan, run))
    return np.stack([slope, np.median(y - slope[:, None] * x, axis=1)])


def slopes(times: Floats, values: Floats) -> Floats:
    """Each row's Theil-Sen slope over the time points that it has, if those are enough."""
    found = np.full(len(values), np.nan)
    patterns, which = np.unique(np.isfinite(values), axis=0, return_inverse=True)
    for index, has_time in enumerate(patterns):
        if has_time.sum() >= MIN_POINTS_TO_FIT:
            y = values[which == index][:, has_time]
            found[which == index] = theil_sen(np.broadcast_to(times[has_time], y.shape), y)[0]
    return found
