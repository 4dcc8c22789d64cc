"""The verdict on each claim of the collective-modes paper."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from embryome.claims.lineage_evidence import Evidence, StageEvidence, Tables, Untestable
from embryome.claims.verdicts import (
    NOT_SUPPORTED,
    NOT_TESTED,
    SUPPORTED,
    UNDERPOWERED,
    Claim,
    more_replicates,
    not_tested,
    weakest,
)


def present(found: Evidence, least: float, most: float) -> str:
    """Its test decides for it, and only an interval under the least size that matters against."""
    if found.passed:
        return SUPPORTED
    return NOT_SUPPORTED if found.high < least else UNDERPOWERED


def absent(found: Evidence, least: float, most: float) -> str:
    if found.passed:
        return NOT_SUPPORTED
    return SUPPORTED if found.high < most else UNDERPOWERED


def within(found: Evidence, least: float, most: float) -> str:
    if found.high < least or found.low > most:
        return NOT_SUPPORTED
    is_inside = least <= found.low and found.high <= most
    return SUPPORTED if is_inside and found.passed else UNDERPOWERED


def lower_bound(found: Evidence, least: float, most: float) -> str:
    """For what more embryos could raise, so that too little decides nothing."""
    if found.low > most:
        return NOT_SUPPORTED
    return SUPPORTED if least <= found.observed <= most and found.passed else UNDERPOWERED


def tested(found: Evidence, least: float, most: float) -> str:
    """For a value that its own test vouches for, so that the interval can only speak against it."""
    if found.passed and least <= found.observed <= most:
        return SUPPORTED
    return refutable(found, least, most)


def refutable(found: Evidence, least: float, most: float) -> str:
    """For what a fit can show even where it is false, so that agreement is no support."""
    return within(found._replace(passed=False), least, most)


RULES: dict[str, Callable[[Evidence, float, float], str]] = {
    "present": present,
    "absent": absent,
    "within": within,
    "lower bound": lower_bound,
    "tested": tested,
    "refutable": refutable,
}


def to_settle(found: Evidence, row: Any, embryos: int) -> str:
    """The interval must clear the nearer limit, unless something else stands in the way."""
    if row.rule == "refutable":
        return "Nothing can support it."
    if found.needs:
        return found.needs
    limit = min(row.least, row.most, key=lambda end: abs(end - found.observed))
    if np.isnan(found.observed) or not found.low <= limit <= found.high or found.low == found.high:
        return f"More than {embryos} embryos."
    return more_replicates(found.observed, found.low, found.high, limit, have=embryos)


def judge_row(row: Any, stage: StageEvidence) -> Claim:
    try:
        found = stage.of(row.measure, row.subject, is_ceiling=row.least == -np.inf)
    except Untestable as reason:
        return not_tested(Claim(row.claim, row.paper), str(reason))
    verdict = UNDERPOWERED if found.doubt else RULES[row.rule](found, row.least, row.most)
    control = " ".join(filter(None, [found.doubt, found.control, row.note]))
    numbers, needs = (found.observed, found.low, found.high), to_settle(found, row, stage.embryos)
    return Claim(row.claim, row.paper, *numbers, control, verdict, stage.rests_on(), needs)


def judge(paper: pd.DataFrame, tables: Tables, *, alpha: float) -> list[Claim]:
    """A claim whose rule is `all` sums up the others of its `group`."""
    paper = paper.fillna({"least": -np.inf, "most": np.inf, "note": ""})
    claims = {
        row.Index: judge_row(row, StageEvidence(tables, row.stage, alpha=alpha))
        for row in paper[paper.rule != "all"].itertuples()
    }
    for row in paper[paper.rule == "all"].itertuples():
        parts = paper.index[(paper.group == row.group) & (paper.rule != "all")]
        verdicts = Counter(claims[part].verdict for part in parts)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
        control = f"Needs all of the {len(parts)} rows below: {tally}."
        claim = Claim(row.claim, row.paper, control=control, verdict=weakest(verdicts))
        if claim.verdict == NOT_TESTED:
            claims[row.Index] = not_tested(claim, f"nor is any of the {len(parts)} rows below")
        else:
            claims[row.Index] = claim._replace(
                rests_on="the rows below", to_settle="A verdict on each of the rows below."
            )
    return [claims[index] for index in paper.index]
