"""Tables that a user wrote, as CSV or TSV."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.messages import some, suggest


def folded(name: str) -> str:
    """A column's name without its case, spaces and separators: `Cell type` is `cell_type`."""
    return re.sub(r"[\s_.#-]+", "", name.casefold())


def find_header(path: Path, wanted: Sequence[str]) -> tuple[int, str, list[str]]:
    """The first line, and the delimiter, that give the most of the wanted columns."""
    keys = {folded(name) for name in wanted}
    candidates = [
        (number, delimiter, text.split(line, delimiter))
        for number, line in enumerate(islice(text.lines(path), text.HEADER_LINES), start=1)
        if line.strip()
        for delimiter in text.DELIMITERS
    ]
    if not candidates:
        raise InputError(f"{path} is empty. It needs a header with {some(wanted, limit=10)}.")

    def merit(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int]:
        number, _, fields = candidate
        found = len(keys & set(map(folded, fields)))
        return found, -number if found else 0, len(fields)

    return max(candidates, key=merit)


def column_position(path: Path, header: Sequence[str], name: str) -> int | None:
    exact = [place for place, field in enumerate(header) if field == name]
    places = exact or [place for place, field in enumerate(header) if folded(field) == folded(name)]
    if len(places) > 1:
        raise InputError(f"{path} has {len(places)} columns named {name!r}. Keep one of them.")
    return places[0] if places else None


def read_sheet(
    path: Path, *, required: Sequence[str], optional: Sequence[str] = ()
) -> pd.DataFrame:
    """The named columns as text, with "" for a blank, indexed by line number.

    An optional column that the file lacks is left out.
    """
    wanted = list(dict.fromkeys([*required, *optional]))
    start, delimiter, header = find_header(path, wanted)
    places = {name: column_position(path, header, name) for name in wanted}
    for name in required:
        if places[name] is None:
            raise InputError(
                f"{path} has no column {name!r}. {suggest(name, filter(None, header))} "
                "Columns are split by tabs, commas or semicolons."
            )
    found = {name: place for name, place in places.items() if place is not None}

    records = {}
    for number, raw in text.rows(path, delimiter, after=start):
        fields = [field.strip() for field in raw]
        if any(fields[len(header) :]):
            raise InputError(
                f"{path}, line {number}: {len(fields)} fields under {len(header)} column names. "
                f"Name every column, and put quotes around a value that holds {delimiter!r}."
            )
        if fields != header:  # joined files repeat their header
            fields += [""] * (len(header) - len(fields))
            records[number] = [fields[place] for place in found.values()]
    index = pd.Index(list(records), name="line", dtype=int)
    return pd.DataFrame(list(records.values()), index=index, columns=list(found), dtype=str)


def require_filled(sheet: pd.DataFrame, path: Path, columns: Sequence[str]) -> None:
    for column in columns:
        if len(blank := sheet.index[sheet[column] == ""]):
            raise InputError(
                f"{path}, line {blank[0]}: {column!r} is blank ({len(blank):,} such rows). "
                "Fill it in, or remove the row."
            )
