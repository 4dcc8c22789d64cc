"""What the rows of an atlas's claims have in common."""

import math
from collections.abc import Iterable, Mapping

import pandas as pd

from embryome.atlas.estimates import Estimate
from embryome.claims.verdicts import Claim, exceeds, weakest
from embryome.replicates import has_embryos, recurring_names

AtlasTables = Mapping[str, pd.DataFrame]  # one is absent if the dataset lacks what it needs
NO_WAIST = "Not tested: it needs `stages`, with one before and one after the focus stage."


def shown(estimate: Estimate) -> str:
    if math.isnan(estimate.value):
        return "no value"
    if math.isnan(estimate.low):
        return f"{estimate.value:.3g} (no interval)"
    return "{:.3g} ({:.3g} to {:.3g})".format(*estimate)


def above(threshold: float, *estimates: Estimate) -> str:
    """The verdict on "every one of these is above the threshold"."""
    return weakest(exceeds(each.low, each.high, threshold) for each in estimates)


def within(margin: float, *estimates: Estimate) -> str:
    """The verdict on "every one of these is nearer to zero than the margin"."""
    return above(-margin, *estimates, *(each.negated() for each in estimates))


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
