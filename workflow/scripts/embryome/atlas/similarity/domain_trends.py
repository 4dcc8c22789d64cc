"""How the gene similarity of each domain changes over time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from embryome.arrays import Floats
from embryome.atlas.discoveries import false_discovery_rates
from embryome.atlas.similarity.slopes import MIN_POINTS_TO_FIT, theil_sen
from embryome.streams import stream

MIN_POINTS_TO_TEST = 5  # with fewer, not even a perfect order reaches p < 0.05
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
    summary: pd.DataFrame, *, resamples: int, significance: float, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each domain's trend of `median` over `time_order`, and its line with the bootstrap band.

    `summary` is `gene_similarity`'s.
    """
    rows, lines, rng = [], [], stream(seed, "atlas.domain_trends")
    for domain, points in summary[summary["level"] == "domain"].groupby("name"):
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
    trends.loc[tested, "fdr"] = false_discovery_rates(trends.loc[tested, "p"].to_numpy())
    trends["verdict"] = np.select(
        [~tested, trends["fdr"] >= significance, trends["slope"] > 0],
        ["too few time points", "no clear trend", "rising"],
        "falling",
    )
    return trends, pd.DataFrame(lines, columns=["domain", "time_order", "fitted", "low", "high"])
