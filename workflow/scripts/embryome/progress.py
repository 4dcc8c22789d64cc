"""A bar with the time left, for a loop that turns out to be long."""

import os
import sys
from collections.abc import Iterable
from typing import Any, TextIO

from tqdm import tqdm

SECONDS_UNSEEN = 3
# A step names its console and its dataset here, since its own output goes to a log.
PLACE: dict[str, Any] = {"console": None, "prefix": ""}


def has_the_line(stream: TextIO) -> bool:
    """Jobs that run side by side share one terminal, so only the first draws its bars."""
    if not stream.isatty():
        return False
    try:
        os.lockf(stream.fileno(), os.F_TLOCK, 0)
    except (OSError, AttributeError):  # Windows has no such lock
        return False
    return True


def with_bar(items: Iterable[Any] | None, title: str, **options: Any) -> Any:
    """`options` are tqdm's, such as `total`."""

    stream, title = PLACE["console"] or sys.stderr, PLACE["prefix"] + title
    looks = {"leave": False, "delay": SECONDS_UNSEEN, "disable": not has_the_line(stream)}
    shape = "{desc}: {percentage:3.0f}%|{bar:30}| {remaining} left"
    return tqdm(items, title, file=stream, bar_format=shape, **looks, **options)
