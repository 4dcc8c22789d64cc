"""Puts time points in order of time, not of spelling.

The launcher loads this file by path, so it imports nothing from the package.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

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


def origin(time: str) -> str:
    """The event that a unit counts from: "f" for 24hpf and 2dpf, and "" for 24h."""
    match = re.search(r"[mhdw]p([a-z])$|hae([lf])$", time.lower())
    return match[match.lastindex or 0] if match else ""


def elapsed(times: Iterable[str]) -> dict[str, float]:
    """The hours of the names that have a unit, unless they count from different events."""
    known = {time: value for time in times if (value := hours(time)) is not None}
    return known if len({*map(origin, known)} - {""}) <= 1 else {}


def same_times(times: Sequence[str]) -> list[list[str]]:
    """The groups of names that spell one time point.

    >>> same_times(["24hpf", "10", "1 dpf", "bud", "10.0"])
    [['24hpf', '1 dpf'], ['10', '10.0']]
    """
    known = elapsed(times)
    spellings: dict[object, list[str]] = {}
    for time in times:
        plain = NUMBER.sub(lambda number: f"({float(number[0])})", time.casefold())
        key = round(known[time], 9) if time in known else re.sub(r"[\s_]", "", plain)
        spellings.setdefault(key, []).append(time)
    return [names for names in spellings.values() if len(names) > 1]


def guessed_order(times: Sequence[str]) -> list[str] | None:
    """The time points by their units or else their numbers, or None if those do not tell."""
    if len(known := elapsed(times)) == len(set(times)):
        return sorted(times, key=known.__getitem__)
    # Numbers compare only within one kind of name: E8.5 with E10, but not with P0.
    kinds = {re.sub(r"[\W\d_]", "", time.lower()) for time in times}
    if len(kinds) > 1 or not all(map(NUMBER.search, times)):
        return None

    def key(time: str, read: Callable[[str], object]) -> tuple[Any, ...]:
        first, *rest = NUMBER.findall(time)
        return float(first), time.startswith(">") - time.startswith("<"), *map(read, rest)

    # E8_25 follows E8_5 if 25 is a number, but not if those are decimals, which sort as text.
    whole, decimal = (sorted(times, key=partial(key, read=read)) for read in (float, str))
    has_ties = len({key(time, float) for time in times}) < len(set(times))
    return whole if whole == decimal and not has_ties else None


def in_order(times: Sequence[str]) -> list[str]:
    """The order given, unless every name has a unit: an order from units is no guess."""
    known = elapsed(times)
    return sorted(times, key=known.__getitem__) if len(known) == len({*times}) else list(times)


def stages_in_order(stages: Mapping[str, Sequence[object]]) -> dict[str, list[str]]:
    """The stages from first to last, each with its time points as text.

    The order is the one written, unless units tell it. One in doubt raises a ValueError.
    """
    labels = {stage: [label(time) for time in times] for stage, times in stages.items()}
    written = list(dict.fromkeys(time for times in labels.values() for time in times))

    def following(order: list[str]) -> list[str]:
        return sorted(labels, key=lambda stage: min(map(order.index, labels[stage])))

    if len(known := elapsed(written)) == len(written):
        return {stage: labels[stage] for stage in following(in_order(written))}
    for first, second in pairwise(known):
        if known[first] > known[second]:
            raise ValueError(
                f"{first!r} is listed before {second!r}, which is earlier. Write the stages, and "
                "the time points of each, from first to last."
            )
    names, guess = list(labels), guessed_order(written)
    # A tool that writes YAML may have sorted the keys, which puts `late` before `middle`.
    may_be_sorted = names == sorted(names) and not all(name[0].isdigit() for name in names)
    if may_be_sorted and guess and following(guess) != names:
        raise ValueError(
            f"the stages are in alphabetical order ({', '.join(names)}), but their time points "
            f"suggest {', '.join(following(guess))}. Write them from first to last, or start each "
            "name with its place in time, as in `1_early`."
        )
    return labels
