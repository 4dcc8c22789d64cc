"""A paper's claim, and what the data says of it."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd

SUPPORTED, NOT_SUPPORTED, UNDERPOWERED = "supported", "not supported", "underpowered"


class Claim(NamedTuple):
    claim: str
    paper: str  # the paper's value, as it states it
    observed: float = math.nan
    low: float = math.nan  # a 95% interval from resampling embryos
    high: float = math.nan
    control: str = ""  # what the control was and what it gave, or why there is no test
    verdict: str = UNDERPOWERED


def exceeds(low: float, high: float, threshold: float) -> str:
    """The verdict on "the value is above the threshold", from the value's interval."""
    if low > threshold:
        return SUPPORTED
    return NOT_SUPPORTED if high <= threshold else UNDERPOWERED


def weakest(verdicts: Iterable[str]) -> str:
    """The verdict on a claim that needs every one of its parts."""
    return min(verdicts, key=(NOT_SUPPORTED, UNDERPOWERED, SUPPORTED).index)


def claims_table(claims: Iterable[Claim]) -> pd.DataFrame:
    return pd.DataFrame(list(claims), columns=Claim._fields)
