"""How large the collective variation is. A test that finds none cannot show that it is small."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Bools, Floats
from embryome.lineage.variation.jackknife import (
    interval,
    some_expression,
    standard_error,
    t_quantile,
    usable_folds,
)
from embryome.lineage.variation.known_sources import REMOVALS
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.components import singular_values
from embryome.maxent.covariances import between, measure
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import Remove
from embryome.maxent.shuffles import ACROSS, WITHIN, null_covariances, spatial_structure
from embryome.streams import stream

REPLICATES = 100


class EffectSize(NamedTuple):
    observed: float
    low: float
    high: float
    chance: float = math.nan  # what the control gives


def first_component_share(
    expression: NoisyCells, remove: Remove, folds: Sequence[Bools], *, threshold: float
) -> EffectSize:
    """Of the residual variance. `threshold` is the permutation null's largest singular value."""

    def variances(part: NoisyCells) -> Floats:
        return np.square(singular_values(remove(part.mean, part.cells).residuals))

    whole, *parts = map(variances, [expression, *(some_expression(expression, k) for k in folds)])
    shares = np.array([part[0] / part.sum() for part in parts])
    share = whole[0] / whole.sum()
    return EffectSize(share, *interval(share, shares, least=0, most=1), threshold**2 / whole.sum())


def collective_shares(
    expression: NoisyCells, remove: Remove, folds: Sequence[Bools], *, rng: np.random.Generator
) -> dict[str, EffectSize]:
    """For each test, the share of the covariances' sum of squares that its signal holds.

    That is the squared distance from the covariances of independent cells, less what noise alone
    gives (`chance`). Its standard error is never taken to be below that of noise.
    """
    cells, components = expression.cells, expression.components
    parts = [expression, *(some_expression(expression, kept) for kept in folds)]
    measured = np.array(
        [measure(remove(p.mean, p.cells).residuals @ components.T, p.cells) for p in parts]
    )
    totals = np.nansum(np.square(measured), axis=(1, 2, 3))
    null = null_covariances(
        expression.mean, cells, remove, components, replicates=REPLICATES, rng=rng
    )[1:]
    stacked, estimates = np.concatenate([between(measured), null]), {}
    for test, covariances in {ACROSS: stacked, WITHIN: spatial_structure(stacked, cells)}.items():
        offsets = covariances - covariances[len(parts) :].mean(axis=0)
        distances = np.nansum(np.square(offsets), axis=(1, 2, 3))
        shares, noise = distances[: len(parts)] / totals, distances[len(parts) :] / totals[0]
        share, reach = max(shares[0] - noise.mean(), 0), math.nan
        if folds:
            reach = t_quantile(len(folds)) * max(standard_error(shares[1:]), noise.std())
        low, high = np.clip([share - reach, share + reach], 0, 1)
        estimates[test] = EffectSize(share, low, high, noise.mean())
    return estimates


def estimates_table(estimates: Mapping[tuple[str, str], EffectSize]) -> pd.DataFrame:
    rows = [(*key, *estimate) for key, estimate in estimates.items()]
    return pd.DataFrame(rows, columns=["measure", "subject", *EffectSize._fields])


def signal_sizes(
    classes: Mapping[str, NamedExpression],
    summary: pd.DataFrame,
    *,
    stage: int,
    held_out: Mapping[str, Any],
    seed: int,
) -> pd.DataFrame:
    """From `find_components`: the variation that each class has left, and its collective part."""
    thresholds, estimates = summary.set_index("gene_class").threshold, {}
    streams = stream(seed, "lineage.signal_sizes", stage=stage).spawn(2)
    for (genes, (plain, strict)), rng in zip(REMOVALS.items(), streams, strict=True):
        if not len((expression := classes[genes].expression).components):
            continue
        folds = usable_folds(expression, strict, held_out["folds"], rng=rng)
        estimates["first component", genes] = first_component_share(
            expression, plain, folds, threshold=thresholds[genes]
        )
        if genes == "maternal":  # taking out means is linear, so the PCs can come first
            scores = expression.mean @ expression.components.T
            expression = NoisyCells(scores, 0 * scores, expression.cells, np.eye(scores.shape[1]))
        # With one type, no pair of types can differ from another, whatever the cells do.
        if expression.cells.n_types > 1:
            for test, share in collective_shares(expression, strict, folds, rng=rng).items():
                estimates[test, genes] = share
    return estimates_table(estimates)
