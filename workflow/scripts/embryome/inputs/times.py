"""Puts time points in order of time, not of spelling.

The launcher loads this file by path, so it imports nothing from the package.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

HOURS_PER_UNIT = {
    r"mpf|min|mins|minutes?": 1 / 60,
    r"h|hp[a-z]|hae[lf]|hrs?|hours?": 1,
    r"d|dp[a-z]|days?": 24,
    r"wp[a-z]|wks?|weeks?": 168,
}
NUMBER = re.compile(r"(?:(?<![\w.])-)?\d*\.?\d+")
# "24hpf", "2 dpf", "90_min" or "day 3".
DURATION = re.compile(r"(\d*\.?\d+)[ _-]?([a-z]+)|(hour|day|week)[ _-]?(\d*\.?\d+)")


def label(value: object) -> str:
    """A value as the text that names it: 10.0, from a column of numbers, is "10"."""
    return (
        str(int(value)) if isinstance(value, float) and value.is_integer() else str(value).strip()
    )


def hours(time: str) -> float | None:
    """
    >>> hours("2dpf"), hours("90 min"), hours("shield")
    (48.0, 1.5, None)
    """
    if match := DURATION.fullmatch(time.lower()):
        number, unit = match[1] or match[4], match[2] or match[3]
        for units, factor in HOURS_PER_UNIT.items():
            if re.fullmatch(units, unit):
                return float(number) * factor
    return None


def clock(times: Iterable[str]) -> dict[str, tuple[float, ...]] | None:
    """A sort key for each time point, or None if their names do not tell their order."""
    times = list(times)
    known = {time: (elapsed,) for time in times if (elapsed := hours(time)) is not None}
    if len(known) == len(set(times)):
        return dict(known)
    # Numbers compare only within one kind of name: E8.5 with E10, but not with P0.
    kinds = {re.sub(r"[\W\d_]", "", time.lower()) for time in times}
    if len(kinds) > 1 or not all(map(NUMBER.search, times)):
        return None

    def key(time: str) -> tuple[float, ...]:
        first, *rest = map(float, NUMBER.findall(time))
        return first, time.startswith(">") - time.startswith("<"), *rest

    return {time: key(time) for time in times}


def in_order(times: Sequence[str]) -> list[str]:
    """Sorted by time, or left as they are if their names do not tell."""
    keys = clock(times)
    return list(times) if keys is None else sorted(times, key=keys.__getitem__)


def stages_in_order(stages: Mapping[str, Sequence[object]]) -> dict[str, list[str]]:
    """The stages from first to last, each with its time points as text."""
    labels = {stage: [label(time) for time in times] for stage, times in stages.items()}
    order = in_order([time for times in labels.values() for time in times])
    return dict(sorted(labels.items(), key=lambda stage: min(map(order.index, stage[1]))))
