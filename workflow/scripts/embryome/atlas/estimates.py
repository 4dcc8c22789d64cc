"""Values with 95% intervals from resampling embryos."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from embryome.arrays import Floats, Ints

MIN_EMBRYOS = 3
MIN_DEFINED = 0.8  # the share of resamples in which a statistic must exist


class Estimate(NamedTuple):
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    def negated(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)

    def among(self, tests: int) -> "Estimate":
        """Widened by Bonferroni's rule, so that so many intervals all hold at once."""
        extra = special.ndtri(0.025 / tests) / special.ndtri(0.025) - 1
        value, low, high = self
        return Estimate(value, low - extra * (value - low), high + extra * (high - value))


def least(estimates: Iterable[Estimate]) -> Estimate:
    """The smallest of several values. Its interval is above zero only if every one's is."""
    table = np.array(list(estimates), dtype=float)
    return Estimate(*table.min(axis=0).tolist()) if len(table) else Estimate()


def expanded_interval(resampled: Floats, *, embryos: int) -> tuple[float, float]:
    """Plain percentiles are too narrow for a few embryos, so they are expanded by Student's t."""
    defined = resampled[np.isfinite(resampled)]
    if embryos < MIN_EMBRYOS or len(defined) < MIN_DEFINED * len(resampled):
        return math.nan, math.nan
    tail = special.ndtr(np.sqrt(embryos / (embryos - 1)) * special.stdtrit(embryos - 1, 0.025))
    low, high = np.quantile(defined, [tail, 1 - tail])
    return low, high


def embryo_weights(embryos: int, *, resamples: int, rng: np.random.Generator) -> Ints:
    """How often each resample holds each embryo. The first row is the data itself."""
    drawn = rng.multinomial(embryos, np.full(embryos, 1 / embryos), size=resamples)
    return np.vstack([np.ones(embryos, dtype=np.int64), drawn])


def from_resamples(values: Floats, *, embryos: int) -> Estimate:
    """`values` has a statistic for each row of `embryo_weights`."""
    if np.isnan(values[0]):
        return Estimate()
    low, high = expanded_interval(values[1:], embryos=embryos)
    # A statistic of ranks is weaker in a resample, which could leave the value outside.
    return Estimate(values[0], np.minimum(low, values[0]), np.maximum(high, values[0]))


def training_margin(estimates: Sequence[Estimate]) -> float:
    """Half of the t interval for the mean value of models that differ only in their seed."""
    if (n := len(estimates)) < 2:
        return 0.0
    spread = np.std([each.value for each in estimates], ddof=1)
    return float(special.stdtrit(n - 1, 0.975) * spread / math.sqrt(n))


def over_models(estimates: Sequence[Estimate]) -> Estimate:
    """The models' mean, with an interval that covers both the embryos and the training."""
    value, low, high = np.mean(estimates, axis=0).tolist()
    margin = training_margin(estimates)
    return Estimate(
        value, value - math.hypot(value - low, margin), value + math.hypot(high - value, margin)
    )


def weighted_means(weights: Ints, values: Floats, sizes: Floats | Ints) -> Floats:
    """Resamples x columns, from embryos x columns. A column with no embryo left gets NaN."""
    totals = weights @ np.asarray(sizes, dtype=float)
    return weights @ np.where(sizes > 0, values * sizes, 0) / np.where(totals > 0, totals, np.nan)


def embryo_means(
    values: Floats,
    embryos: Ints,
    *,
    sizes: Ints | int = 1,
    resamples: int,
    rng: np.random.Generator,
) -> list[Estimate]:
    """The mean of each column of cells x columns. `embryos` numbers each cell's embryo from 0."""
    sizes = np.broadcast_to(sizes, len(values))
    totals = np.bincount(embryos, sizes)[:, None]
    means = np.column_stack([np.bincount(embryos, column * sizes) for column in values.T]) / totals
    weights = embryo_weights(len(totals), resamples=resamples, rng=rng)
    resampled = weighted_means(weights, means, totals)
    return [from_resamples(column, embryos=len(totals)) for column in resampled.T]


def contrast_of_means(values: Floats, signs: Floats | Ints) -> Estimate:
    """A weighted sum of the stages' means, from embryos x stages with NaN where there is none.

    It is Welch's interval, with the jackknife's variance. An embryo that spans stages leaves all
    of them at once, so their correlation counts.
    """
    values, signs = values[:, signs != 0], signs[signs != 0]
    sizes = np.isfinite(values).sum(axis=0)
    if not sizes.all():
        return Estimate()
    means = np.nanmean(values, axis=0)
    if sizes.min() < MIN_EMBRYOS:
        return Estimate(means @ signs)
    shifts = np.nan_to_num(values - means) * signs / np.sqrt(sizes * (sizes - 1))
    has_one_stage_each = np.isfinite(values).sum(axis=1).max() == 1
    parts = np.square(shifts).sum(axis=0)
    freedom = welch_freedom(parts, sizes - 1) if has_one_stage_each else sizes.min() - 1
    return t_interval(means @ signs, np.square(shifts.sum(axis=1)).sum(), freedom)


def contrast_of_draws(
    values: Floats, signs: Floats | Ints, *, embryos: Ints, drawn: int, paired: bool = False
) -> Estimate:
    """A weighted sum of the stages' means over draws x stages, each of `drawn` of the `embryos`.

    The variance is the delete-d jackknife's, drawn / (embryos - drawn) times that between draws,
    plus the error of having only so many draws. It errs on the large side. Stages that share
    replicates are `paired`: they were drawn together, so their correlation counts.
    """
    values, embryos, signs = values[:, signs != 0], embryos[signs != 0], signs[signs != 0]
    draws = np.isfinite(values).sum(axis=0)
    if draws.min() < max(2, MIN_DEFINED * len(values)):
        return Estimate()
    value = np.nanmean(values, axis=0) @ signs
    if embryos.min() < MIN_EMBRYOS:
        return Estimate(value)
    scales, freedoms = drawn / (embryos - drawn) + 1 / draws, np.minimum(embryos, draws) - 1
    if paired:
        shifts = np.nan_to_num(values - np.nanmean(values, axis=0)) * np.sqrt(scales / (draws - 1))
        return t_interval(value, np.square(shifts @ signs).sum(), freedoms.min())
    parts = signs**2 * np.nanvar(values, axis=0, ddof=1) * scales
    return t_interval(value, parts.sum(), welch_freedom(parts, freedoms))


def welch_freedom(variances: Floats, freedoms: Ints) -> float:
    if not variances.any():
        return float(freedoms.min())
    return float(variances.sum() ** 2 / (variances**2 / freedoms).sum())


def t_interval(value: float, variance: float, freedom: float) -> Estimate:
    margin = special.stdtrit(freedom, 0.975) * math.sqrt(variance)
    return Estimate(value, value - margin, value + margin)
