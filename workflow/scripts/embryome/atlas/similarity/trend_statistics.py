"""What the claims of Figures 1 to 3 measure, from curves over time in many resamples at once."""

from collections.abc import Iterator

import numpy as np

from embryome.arrays import Floats
from embryome.atlas.similarity.resampled_trends import chance_of_later
from embryome.atlas.similarity.slopes import row_medians, slopes

Key = tuple[str, str]  # what is measured, and of what
Curve = dict[int, Floats]  # at each time point, a value for each resample; the first is the data
Curves = dict[Key, Curve]

CELLS, DOMAIN, CELL_TYPE = "cell similarity", "domain", "cell_type"
DEVELOPMENTAL, HOUSEKEEPING = "developmental terms", "housekeeping terms"
PEAK, LEAD = "peak of developmental terms", "lead of developmental terms"
STEADINESS = "steadiness of housekeeping terms"
LATER = "chance that low similarity is later"
NEAR = 1  # time points on each side of the peak


def slope_of(kind: str) -> str:
    return f"slope of {kind}"


def as_arrays(curve: Curve) -> tuple[Floats, Floats]:
    return np.array([*curve], float), np.column_stack([*curve.values()])


def as_whole_change(slope: Floats, curve: Curve) -> Floats:
    """From the first time point to the last, as a share of the curve's mean."""
    times, values = as_arrays(curve)
    known = values[0, np.isfinite(values[0])]
    return slope * np.ptp(times) / (known.mean() if known.any() else np.nan)


def peak_height(curve: Curve, peak: int) -> Floats:
    """The highest value near the peak less the highest away from it, if it has both its sides."""
    times, values = as_arrays(curve)
    is_near = np.abs(times - peak) <= NEAR
    if not (is_near.any() and times.min() < peak - NEAR and times.max() > peak + NEAR):
        return np.full(len(values), np.nan)
    near, far = (np.fmax.reduce(values[:, side], axis=1) for side in (is_near, ~is_near))
    return near - far


def later_types(types: list[Curve], rng: np.random.Generator) -> Floats:
    """Each type counts once, as in `timing_units`, and a resample draws the types again too."""
    points = [as_arrays(curve) for curve in types]
    times = np.array([orders.mean() for orders, _ in points])
    sums, known = (
        np.column_stack([part(values).sum(axis=1) for _, values in points])
        for part in (np.nan_to_num, np.isfinite)
    )
    similarity = sums / np.where(known > 0, known, np.nan)
    drawn = rng.integers(len(types), size=similarity.shape)
    drawn[0] = np.arange(len(types))
    return chance_of_later(times[drawn], np.take_along_axis(similarity, drawn, axis=1))


def statistics(
    curves: Curves, *, peak: int | None, rng: np.random.Generator
) -> Iterator[tuple[str, Key, int, Floats]]:
    """What each one is, its subject, its number of points, and its value in each resample."""
    curves = {key: curve for key, curve in sorted(curves.items()) if curve}
    slope = {key: slopes(*as_arrays(curve)) for key, curve in curves.items() if key[0] != CELL_TYPE}
    for key, values in slope.items():
        yield slope_of(key[0]), key, len(curves[key]), values
    for key, curve in curves.items():
        if key[0] != DEVELOPMENTAL:
            continue
        if peak is not None:
            yield PEAK, key, len(curve), peak_height(curve, peak)
        others = curves.get((HOUSEKEEPING, key[1]), {})
        if shared := sorted(curve.keys() & others.keys()):
            leads = np.column_stack([curve[order] - others[order] for order in shared])
            yield LEAD, key, len(shared), row_medians(leads)
            # Sets that mean nothing are flat too, so they are steady only beside a real rise.
            change = np.abs(slope[HOUSEKEEPING, key[1]])
            yield STEADINESS, key, len(others), slope[key] / 2 - change
    if types := [curve for key, curve in curves.items() if key[0] == CELL_TYPE]:
        yield LATER, (CELL_TYPE, ""), len(types), later_types(types, rng)
