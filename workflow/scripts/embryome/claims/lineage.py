"""The verdict on each claim of the collective-modes paper."""

from collections import Counter
from collections.abc import Callable

import numpy as np
import pandas as pd

from embryome.claims.lineage_evidence import Evidence, StageEvidence, Tables
from embryome.claims.verdicts import NOT_SUPPORTED, SUPPORTED, UNDERPOWERED, Claim, weakest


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


def refutable(found: Evidence, least: float, most: float) -> str:
    """For what a fit can show even where it is false, so that agreement is no support."""
    return within(found._replace(passed=False), least, most)


RULES: dict[str, Callable[[Evidence, float, float], str]] = {
    "present": present,
    "absent": absent,
    "within": within,
    "lower bound": lower_bound,
    "refutable": refutable,
}


def judge(paper: pd.DataFrame, tables: Tables, *, alpha: float) -> list[Claim]:
    """A claim whose rule is `all` sums up the others of its `group`."""
    paper = paper.fillna({"least": -np.inf, "most": np.inf, "note": ""})
    claims = {}
    for row in paper[paper.rule != "all"].itertuples():
        stage = StageEvidence(tables, row.stage, alpha=alpha)
        found = stage.of(row.measure, row.subject, is_ceiling=row.least == -np.inf)
        verdict = UNDERPOWERED if found.doubt else RULES[row.rule](found, row.least, row.most)
        control = " ".join(filter(None, [found.doubt, found.control, row.note]))
        numbers = found.observed, found.low, found.high
        claims[row.Index] = Claim(row.claim, row.paper, *numbers, control, verdict)
    for row in paper[paper.rule == "all"].itertuples():
        parts = paper.index[(paper.group == row.group) & (paper.rule != "all")]
        verdicts = Counter(claims[part].verdict for part in parts)
        tally = ", ".join(f"{count} {verdict}" for verdict, count in sorted(verdicts.items()))
        control = f"Needs all of the {len(parts)} rows below: {tally}."
        claims[row.Index] = Claim(row.claim, row.paper, control=control, verdict=weakest(verdicts))
    return [claims[index] for index in paper.index]
