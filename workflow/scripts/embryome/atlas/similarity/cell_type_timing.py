"""When the cell types of highest and lowest gene similarity appear."""

import numpy as np
import pandas as pd
from scipy import stats

from embryome.arrays import Bools, Floats

MIN_QUARTILE_SIZE = 4  # with fewer, not even a perfect separation reaches p < 0.05


def outer_quartiles(similarity: Floats) -> tuple[Bools, Bools]:
    """Which values are low, and which are high. One that ties with both limits is neither."""
    known = similarity[np.isfinite(similarity)]
    lower, upper = np.quantile(known, [0.25, 0.75]) if len(known) else (np.nan, np.nan)
    is_low, is_high = similarity <= lower, similarity >= upper
    return is_low & ~is_high, is_high & ~is_low


def timing_units(medians: pd.DataFrame) -> pd.DataFrame:
    """The values to compare, from each `cell_type`'s `median` similarity at each `time_order`.

    The paper counts a type once at every time point, so its values are not independent. The
    second unit counts each type once, with its mean similarity and its mean time point. Its first
    one would make a rare type late, since that passes the filters less often.
    """
    each_time = medians[["cell_type", "time_order", "median"]].dropna()
    each_time = each_time.rename(columns={"median": "similarity"})
    each_type = each_time.groupby("cell_type", as_index=False).agg(
        time_order=("time_order", "mean"), similarity=("similarity", "mean")
    )
    tables = []
    for unit, values in {"type and time point": each_time, "type": each_type}.items():
        sides = outer_quartiles(values["similarity"].to_numpy(float))
        quartile = np.select(sides, ["low", "high"], "middle")
        tables.append(values.assign(unit=unit, quartile=quartile))
    return pd.concat(tables, ignore_index=True)[
        ["unit", "cell_type", "time_order", "similarity", "quartile"]
    ]


def compare_quartiles(units: pd.DataFrame, *, significance: float) -> pd.DataFrame:
    """A two-sided Mann-Whitney test of the timing of the two outer quartiles, for each unit."""
    rows = []
    for unit in ("type and time point", "type"):
        values = units[units["unit"] == unit]
        high, low = (
            values.loc[values["quartile"] == side, "time_order"] for side in ("high", "low")
        )
        u, p, verdict = np.nan, np.nan, "too few cell types"
        if min(len(high), len(low)) >= MIN_QUARTILE_SIZE:
            u, p = stats.mannwhitneyu(low, high)
            order = "later" if u > len(low) * len(high) / 2 else "earlier"
            verdict = f"low similarity is {order}" if p < significance else "no clear difference"
        rows.append((unit, len(high), len(low), high.median(), low.median(), u, p, verdict))
    columns = ["unit", "n_high", "n_low", "median_high", "median_low", "u", "p", "verdict"]
    return pd.DataFrame(rows, columns=columns)


def cell_type_timing(
    summary: pd.DataFrame, *, significance: float
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each cell type's quartile and the tests of timing, from `gene_similarity`'s `summary`."""
    types = summary[summary["level"] == "cell_type"].rename(columns={"name": "cell_type"})
    units = timing_units(types)
    times = dict(zip(summary["time_order"], summary["time"], strict=True))
    units.insert(2, "time", units["time_order"].round().map(times))
    return units, compare_quartiles(units, significance=significance)
