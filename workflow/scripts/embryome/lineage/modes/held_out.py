"""How well models explain the covariances of embryos that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embryome.arrays import Bools, Floats
from embryome.lineage.variation.jackknife import some_cells, some_expression, usable_folds
from embryome.maxent.covariances import Cells, between, measure
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import remove_types_and_time

HELD_OUT = ["eta_held_out", "eta_between_held_out"]
SCORE_COLUMNS = ["model", "terms", "eta", "eta_between", *HELD_OUT, "caveat"]


def held_out_eta(measured: Floats, shares: Floats, predicted: Floats) -> float:
    """From folds x blocks: the left-out covariances, each one's share of its block, and the fits'.

    Eta is (2 C.P - P.P) / C.C for covariances C and a prediction P. Here each P meets only the
    embryos that it has not seen, while C.C stays that of all embryos. So this is the eta to expect
    in a new dataset of the same size, and not the far lower one of a single noisy embryo.
    """
    weights = shares[:, :, None, None] * np.isfinite(predicted)
    measured, predicted = np.nan_to_num(measured), np.nan_to_num(predicted)
    total = np.square((weights * measured).sum(axis=0)).sum()
    return float((weights * predicted * (2 * measured - predicted)).sum() / total)


def pc_scores(expression: NoisyCells) -> Floats:
    residuals = remove_types_and_time(expression.mean, expression.cells).residuals
    return residuals @ expression.components.T


@dataclass(frozen=True)
class CrossValidation:
    """For each fold: the cells that stay, their covariances, and those of the rest."""

    folds: Sequence[Bools]
    targets: list[Floats]
    left_out: Floats
    shares: Floats

    @classmethod
    def of(
        cls, expression: NoisyCells, folds: Sequence[Bools], *, rng: np.random.Generator
    ) -> Self:
        # One posterior sample serves all folds, so that they differ only in their embryos.
        sample = replace(expression, mean=rng.normal(expression.mean, expression.error))
        parts = [some_expression(sample, kept) for kept in folds]
        scores, outside = pc_scores(sample), [~kept for kept in folds]
        groups: list[Cells] = [some_cells(sample.cells, chosen) for chosen in outside]
        return cls(
            folds,
            [measure(pc_scores(part), part.cells) for part in parts],
            np.array([measure(scores[own], g) for own, g in zip(outside, groups, strict=True)]),
            np.array([g.observations / np.maximum(sample.cells.observations, 1) for g in groups]),
        )

    @classmethod
    def of_stage(cls, expression: NoisyCells, *, stage: int, folds: int, seed: int) -> Self:
        """Always the same, so that a stage's models are all scored on the same embryos."""
        rng = np.random.default_rng([seed, stage])
        kept = usable_folds(expression, remove_types_and_time, folds, rng=rng)
        return cls.of(expression, kept, rng=rng)

    def etas(self, predictions: Sequence[Floats]) -> tuple[float, float]:
        """Over all covariances, and over those between cells, from each fold's prediction."""
        if not self.targets:
            return np.nan, np.nan
        predicted = np.array(predictions)
        left_out = between(self.left_out)
        return (
            held_out_eta(self.left_out, self.shares, predicted),
            held_out_eta(left_out, self.shares[:, -left_out.shape[1] :], between(predicted)),
        )
