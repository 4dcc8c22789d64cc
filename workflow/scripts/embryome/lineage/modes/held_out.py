"""How well models explain embryos that they were not fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from embryome.arrays import Bools, Floats
from embryome.lineage.variation.effect_sizes import EffectSize
from embryome.lineage.variation.jackknife import (
    some_cells,
    some_expression,
    t_quantile,
    usable_folds,
)
from embryome.maxent.arrangements import Embryos
from embryome.maxent.covariances import Cells, between, measure
from embryome.maxent.gaussian import Gaussian
from embryome.maxent.marginal import log_likelihoods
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


def mean_gain(gains: Floats) -> EffectSize:
    """From each held-out embryo's gain in log likelihood. Student's 95% interval."""
    if not len(gains):
        return EffectSize(np.nan, np.nan, np.nan)
    reach = t_quantile(len(gains)) * gains.std(ddof=1) / np.sqrt(len(gains))
    return EffectSize(gains.mean(), gains.mean() - reach, gains.mean() + reach)


@dataclass(frozen=True)
class CrossValidation:
    """For each fold: the cells that stay, their expression, and the covariances of the rest.

    The known variation is removed anew from those that stay, so they know nothing of the rest.
    """

    folds: Sequence[Bools]
    parts: list[NoisyCells]
    left_out: Floats
    shares: Floats

    @classmethod
    def of(cls, expression: NoisyCells, folds: Sequence[Bools]) -> Self:
        cells, outside = expression.cells, [~kept for kept in folds]
        groups: list[Cells] = [some_cells(cells, chosen) for chosen in outside]
        return cls(
            folds,
            [some_expression(expression, kept) for kept in folds],
            np.array(
                [measure(expression.scores[own], g) for own, g in zip(outside, groups, strict=True)]
            ),
            np.array([g.observations / np.maximum(cells.observations, 1) for g in groups]),
        )

    @classmethod
    def of_stage(cls, expression: NoisyCells, *, stage: int, folds: int, seed: int) -> Self:
        """Always the same, so that a stage's models are all scored on the same embryos."""
        rng = np.random.default_rng([seed, stage])
        kept = usable_folds(expression, remove_types_and_time, folds, rng=rng)
        return cls.of(expression, kept)

    @property
    def targets(self) -> list[Floats]:
        return [part.covariances for part in self.parts]

    def training(self, embryos: Embryos) -> list[Embryos]:
        return [
            replace(embryos, scores=part.scores, cells=part.cells, allowed=embryos.allowed[kept])
            for kept, part in zip(self.folds, self.parts, strict=True)
        ]

    def log_likelihoods(
        self, embryos: Embryos, fits: Sequence[Gaussian], *, rng: np.random.Generator
    ) -> Floats:
        """Of each embryo, under the fit of the fold that left it out. Empty if there are none."""
        found = np.empty(embryos.cells.n_embryos * bool(self.folds))
        for kept, fit in zip(self.folds, fits, strict=True):
            rest = embryos.scores[~kept], some_cells(embryos.cells, ~kept)
            held_out = Embryos(*rest, embryos.place_types, embryos.allowed[~kept])
            found[np.unique(embryos.cells.embryos[~kept])] = log_likelihoods(
                held_out, fit.coupling, rng=rng
            )
        return found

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
