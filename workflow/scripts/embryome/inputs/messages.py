"""Phrases for messages about a user's files."""

import difflib
from collections.abc import Iterable
from itertools import islice


def some(names: Iterable[object], *, limit: int = 5) -> str:
    """The first few distinct names, quoted.

    >>> some("abca", limit=2)
    "'a', 'b' and 1 more"
    """
    distinct = dict.fromkeys(map(str, names))
    shown = ", ".join(map(repr, islice(distinct, limit)))
    return shown + (f" and {len(distinct) - limit:,} more" if len(distinct) > limit else "")


def suggest(name: str, known: Iterable[str]) -> str:
    """The nearest known name, if one is near, and the choices."""
    spellings = {choice.casefold(): choice for choice in known}
    match = difflib.get_close_matches(name.casefold(), spellings, n=1)
    nearest = f"Did you mean {spellings[match[0]]!r}? " if match else ""
    return f"{nearest}It has: {some(spellings.values(), limit=40) or 'none'}."


def over_limit(path: object, what: str, limit: int) -> str:
    return (
        f"{path} has more than {limit:,} {what}, which is the limit. "
        "Check that it is the right file and undamaged, or give a part of it."
    )
