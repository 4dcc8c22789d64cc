"""A paper's claim, and what the data says of it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

SUPPORTED, NOT_SUPPORTED, UNDERPOWERED = "supported", "not supported", "underpowered"
NOT_TESTED = "not tested"
COLOURS = {
    SUPPORTED: "#00704F",
    NOT_SUPPORTED: "#B34700",
    UNDERPOWERED: "#666666",
    NOT_TESTED: "#8A8A8A",
}
TEXT_COLUMNS = ("paper", "control", "rests_on", "to_settle")
OUT_OF_REACH = 10  # times as many replicates as there are


class Claim(NamedTuple):
    claim: str
    paper: str  # the paper's value, as it states it
    observed: float = math.nan
    low: float = math.nan  # a 95% interval from resampling embryos
    high: float = math.nan
    control: str = ""  # what the control was and what it gave, or why there is no test
    verdict: str = UNDERPOWERED
    rests_on: str = ""  # the cells and embryos behind the value
    to_settle: str = ""  # what would decide a claim that is underpowered


def not_tested(claim: Claim, reason: str) -> Claim:
    """`reason` finishes the sentence "Not tested: ...", without its full stop."""
    return Claim(claim.claim, claim.paper, control=f"Not tested: {reason}.", verdict=NOT_TESTED)


def exceeds(low: float, high: float, threshold: float) -> str:
    """The verdict on "the value is above the threshold", from the value's interval."""
    if low > threshold:
        return SUPPORTED
    return NOT_SUPPORTED if high <= threshold else UNDERPOWERED


def weakest(verdicts: Iterable[str]) -> str:
    """The verdict on a claim that needs every one of its parts. It is tested if any part is."""
    found = set(verdicts)
    if NOT_SUPPORTED in found:
        return NOT_SUPPORTED
    return found.pop() if len(found) == 1 else UNDERPOWERED


def counted(**counts: int) -> str:
    """What a claim rests on, from the number of each thing.

    >>> counted(cells=1805, time_points=8, embryos=1)
    '1,805 cells, 8 time points, 1 embryo'
    """
    names = {name: name.removesuffix("s") if n == 1 else name for name, n in counts.items()}
    return ", ".join(f"{n:,} {names[name].replace('_', ' ')}" for name, n in counts.items())


def more_replicates(
    value: float, low: float, high: float, threshold: float, *, have: int, unit: str = "embryos"
) -> str:
    """What would take an interval off the threshold, if its value stayed where it is.

    An interval narrows with the square root of the number of replicates.

    >>> more_replicates(1, -1, 3, 0, have=4)
    'About 17 embryos in place of 4, if the value holds.'
    """
    reach, distance = value - low if value > threshold else high - value, abs(value - threshold)
    if not math.isfinite(reach):
        return f"More than {have} {unit}."
    if reach >= distance * math.sqrt(OUT_OF_REACH):
        return (
            f"Over {OUT_OF_REACH * have} {unit} in place of {have}: the value is so near "
            f"{threshold:.3g} that there may be nothing to find."
        )
    needed = max(math.floor(have * (reach / distance) ** 2), have) + 1
    return f"About {needed} {unit} in place of {have}, if the value holds."


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    table = pd.DataFrame(list(claims), columns=Claim._fields)
    return table.assign(to_settle=table["to_settle"].where(table["verdict"] == UNDERPOWERED, ""))
