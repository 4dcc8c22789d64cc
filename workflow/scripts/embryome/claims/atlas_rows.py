"""What the rows of an atlas's claims have in common."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import pandas as pd

from embryome.atlas.estimates import MIN_EMBRYOS, Estimate, over_models, training_margin
from embryome.claims.verdicts import (
    SUPPORTED,
    UNDERPOWERED,
    Claim,
    counted,
    exceeds,
    more_replicates,
    weakest,
)
from embryome.replicates import has_embryos, recurring_names

AtlasTables = Mapping[str, pd.DataFrame]  # one is absent if the dataset lacks what it needs
NO_WAIST = "it needs `stages`, with one before and one after the focus stage"
COUNTS_DISAGREE = "The log counts do not show it."
ONE_MODEL = (
    "Models from further seeds (`controls.training_seeds`), since one cannot show how much is "
    "owed to training. A `pretrained` model cannot be trained again."
)


class Condition(NamedTuple):
    """A value that must be above the threshold, as each model estimates it."""

    estimates: Sequence[Estimate]
    threshold: float = 0.0
    sign: int = 1  # -1 if the row reports the value negated

    @property
    def estimate(self) -> Estimate:
        return over_models(self.estimates)

    @property
    def verdict(self) -> str:
        return exceeds(self.estimate.low, self.estimate.high, self.threshold)

    def negated(self) -> "Condition":
        return Condition([each.negated() for each in self.estimates], self.threshold, -self.sign)


def within(margin: float, estimates: Sequence[Estimate]) -> list[Condition]:
    """The value is nearer to zero than the margin."""
    return [Condition(estimates, -margin), Condition(estimates, -margin).negated()]


class Basis(NamedTuple):
    cells: int
    embryos: int  # 0 if none is recorded
    models: int = 0  # 0 where training is no source of doubt
    poorest: int | None = None  # the embryos of the poorest stage, where stages are compared

    def __str__(self) -> str:
        counts = {"cells": self.cells, "embryos": self.embryos, "trained_models": self.models}
        text = counted(**{name: int(n) for name, n in counts.items() if n})
        return text + (
            f"; the poorest stage has {counted(embryos=self.poorest)}" if self.poorest else ""
        )


def embryos_in(table: pd.DataFrame) -> int:
    return table["embryo"].nunique() * has_embryos(table)


def what_settles(conditions: Sequence[Condition], basis: Basis) -> str:
    """For the open condition that lies furthest from its answer."""
    have = basis.poorest or basis.embryos
    unit = "embryos in the poorest stage" if basis.poorest else "embryos"
    if not basis.embryos:
        return "Each cell's embryo or batch, in `columns.embryo`."
    if have < MIN_EMBRYOS:
        return f"At least {MIN_EMBRYOS} {unit} with enough cells, in place of {have}."
    if any(math.isnan(each.estimate.low) for each in conditions):
        return "More embryos or cells, so that the value exists in nearly every resample."

    def clearness(each: Condition) -> float:
        value, low, high = each.estimate
        return abs(value - each.threshold) / (high - low)

    worst = min(conditions, key=clearness)
    if training_margin(worst.estimates) > (worst.estimate.high - worst.estimate.low) / 8**0.5:
        return "More `controls.training_seeds`: the models differ more than the embryos do."
    threshold = worst.sign * worst.threshold or 0
    as_reported = worst.estimate if worst.sign > 0 else worst.estimate.negated()
    return more_replicates(*as_reported, threshold, have=have, unit=unit)


def judged(
    claim: Claim,
    observed: Estimate,
    control: str,
    conditions: Sequence[Condition],
    basis: Basis,
    *,
    obstacle: str = "",
) -> Claim:
    """The claim needs every condition. An `obstacle` says what it would take besides."""
    verdict = weakest(each.verdict for each in conditions)
    undecided = [each for each in conditions if each.verdict == UNDERPOWERED]
    needs = [what_settles(undecided, basis)] if undecided else []
    if basis.models == 1:
        verdict, needs = UNDERPOWERED, [*needs, ONE_MODEL]
    if obstacle:
        verdict, needs = UNDERPOWERED if verdict == SUPPORTED else verdict, [*needs, obstacle]
    control = f"{claim.control} {control}".strip()
    return Claim(claim.claim, claim.paper, *observed, control, verdict, str(basis), " ".join(needs))


def shown(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "no value"
    if math.isnan(estimate.low):
        return f"{estimate.value:.3g} (no interval)"
    return "{:.3g} ({:.3g} to {:.3g})".format(*estimate)


def first_estimate(rows: pd.DataFrame, columns: tuple[str, ...] = Estimate._fields) -> Estimate:
    return Estimate(*rows[list(columns)].iloc[0]) if len(rows) else Estimate()


def with_replicate_caveat(claims: Iterable[Claim], cells: pd.DataFrame) -> list[Claim]:
    """A row may be quoted alone, so each one that has a value says what its replicates are."""
    if not has_embryos(cells):
        caveat = "No embryo is recorded, so there is no interval."
    elif recurring_names(cells):
        caveat = "Embryo names recur over time points, and each name counts as one replicate."
    else:
        return list(claims)
    return [
        claim if math.isnan(claim.observed) else claim._replace(control=f"{claim.control} {caveat}")
        for claim in claims
    ]
