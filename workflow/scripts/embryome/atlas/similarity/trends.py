"""How similarity changes over time: each domain's trend, and the timing of cell types."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from embryome.arrays import Floats

# With fewer, not even a perfect order (Kendall) or separation (Mann-Whitney) reaches p < 0.05.
MIN_POINTS_TO_TEST = 5
MIN_QUARTILE_SIZE = 4
MIN_POINTS_TO_FIT = 4
INTERVAL = (2.5, 97.5)
BLOCK_ENTRIES = 2_000_000


@dataclass(frozen=True)
class Trend:
    slope: float
    intercept: float
    r_squared: float
    p: float
    resampled: Floats  # the slope and intercept of each bootstrap resample, as two rows

    def band(self, x: Floats) -> Floats:
        """The lower and upper ends of the 95% interval of the line at each x."""
        slopes, intercepts = self.resampled
        return np.percentile(intercepts + slopes * x[:, None], INTERVAL, axis=1)


def theil_sen(x: Floats, y: Floats) -> Floats:
    """The slope and intercept of each row of points. Pairs with the same x have no slope."""
    first, second = np.triu_indices(x.shape[1], 1)
    run = x[:, second] - x[:, first]
    slopes = np.sort((y[:, second] - y[:, first]) / np.where(run == 0, np.nan, run), axis=1)
    n = np.count_nonzero(run, axis=1)
    slope = np.take_along_axis(slopes, np.column_stack([(n - 1) // 2, n // 2]), axis=1).mean(axis=1)
    return np.stack([slope, np.median(y - slope[:, None] * x, axis=1)])


def fit_trend(x: Floats, y: Floats, *, resamples: int, rng: np.random.Generator) -> Trend:
    """A Theil-Sen line with its bootstrap, and Kendall's test, which is the slope's own."""
    (slope,), (intercept,) = theil_sen(x[None], y[None])
    picks = rng.integers(len(x), size=(resamples, len(x)))
    blocks = np.array_split(picks, 1 + resamples * len(x) ** 2 // BLOCK_ENTRIES)
    resampled = np.hstack([theil_sen(x[block], y[block]) for block in blocks])
    is_flat = np.ptp(y) == 0
    return Trend(
        slope=slope,
        intercept=intercept,
        r_squared=np.nan if is_flat else 1 - np.mean((y - intercept - slope * x) ** 2) / y.var(),
        p=1.0 if is_flat else stats.kendalltau(x, y).pvalue,
        resampled=resampled[:, np.isfinite(resampled[0])],
    )


def domain_trends(
    medians: pd.DataFrame, *, resamples: int, fdr: float, rng: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each domain's trend of `median` over `time_order`, and its line with the bootstrap band."""
    rows, lines = [], []
    for domain, points in medians.groupby("domain"):
        x, y = points[["time_order", "median"]].dropna().to_numpy(float).T
        row = {"domain": domain, "time_points": len(x)}
        if len(x) >= MIN_POINTS_TO_FIT:
            trend = fit_trend(x, y, resamples=resamples, rng=rng)
            slope_low, slope_high = np.percentile(trend.resampled[0], INTERVAL)
            row |= {"slope": trend.slope, "slope_low": slope_low, "slope_high": slope_high}
            row |= {"intercept": trend.intercept, "r_squared": trend.r_squared}
            row["p"] = trend.p if len(x) >= MIN_POINTS_TO_TEST else np.nan
            grid = np.linspace(x.min(), x.max(), 41)
            fitted = trend.intercept + trend.slope * grid
            lines += [(domain, *at) for at in zip(grid, fitted, *trend.band(grid), strict=True)]
        rows.append(row)

    fits = ["slope", "slope_low", "slope_high", "intercept", "r_squared", "p", "fdr"]
    trends = pd.DataFrame(rows, columns=["domain", "time_points", *fits])
    trends = trends.astype(dict.fromkeys(fits, float))
    tested = trends["p"].notna()
    trends.loc[tested, "fdr"] = stats.false_discovery_control(trends.loc[tested, "p"].to_numpy())
    trends["verdict"] = np.select(
        [~tested, trends["fdr"] >= fdr, trends["slope"] > 0],
        ["too few time points", "no clear trend", "rising"],
        "falling",
    )
    return trends, pd.DataFrame(lines, columns=["domain", "time_order", "fitted", "low", "high"])


def timing_units(medians: pd.DataFrame) -> pd.DataFrame:
    """The values to compare, from each `cell_type`'s `median` similarity at each `time_order`.

    The paper counts a type once at every time point, so its values are not independent. The
    second unit counts each type once, with its mean similarity and its first time point.
    """
    each_time = medians[["cell_type", "time_order", "median"]].dropna()
    each_time = each_time.rename(columns={"median": "similarity"})
    each_type = each_time.groupby("cell_type", as_index=False).agg(
        time_order=("time_order", "min"), similarity=("similarity", "mean")
    )
    tables = []
    for unit, values in {"type and time point": each_time, "type": each_type}.items():
        similarity = values["similarity"]
        is_high, is_low = (
            similarity >= similarity.quantile(0.75),
            similarity <= similarity.quantile(0.25),
        )
        quartile = np.select([is_high & ~is_low, is_low & ~is_high], ["high", "low"], "middle")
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
