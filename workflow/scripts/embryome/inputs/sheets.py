"""Tables that a user wrote, as CSV, TSV or xlsx."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.messages import some, suggest

Header = tuple[int, str, list[str]]  # its line, the delimiter and its fields


def folded(name: str) -> str:
    """A column's name without its case, spaces and separators: `Cell type` is `cell_type`."""
    return re.sub(r"[\s_.#-]+", "", text.tidy(name).casefold())


def count_found(wanted: Sequence[str], fields: Sequence[str]) -> int:
    return len(set(map(folded, wanted)) & set(map(folded, fields)))


def find_header(lines: Iterable[str], wanted: Sequence[str]) -> Header | None:
    """The first line that gives the most of the wanted columns, or else the table's first."""
    top = text.top_lines(lines)
    layout = text.top_rows(top)
    # R's write.table puts spaces between the fields, but so does a title between its words.
    delimiters = [*text.DELIMITERS, " "] if layout and layout[0] == " " else text.DELIMITERS
    candidates = [
        (number, delimiter, text.split(line, delimiter))
        for number, line in top
        for delimiter in delimiters
    ]

    def merit(candidate: Header) -> tuple[int, int, int]:
        return count_found(wanted, candidate[2]), -candidate[0], len(candidate[2])

    best = max(candidates, key=merit, default=None)
    if best is None or merit(best)[0] or layout is None:
        return best
    delimiter, rows, width = layout
    number, fields = next(row for row in rows if len(row[1]) >= width - 1)
    return number, delimiter, fields


def column_position(path: Path, header: Sequence[str], name: str) -> int | None:
    exact = [place for place, field in enumerate(header) if field == name]
    places = exact or [place for place, field in enumerate(header) if folded(field) == folded(name)]
    if len(places) > 1:
        raise InputError(f"{path} has {len(places)} columns named {name!r}. Keep one of them.")
    return places[0] if places else None


def has_row_names(header: list[str], rows: Sequence[list[str]], *, expects_names: bool) -> bool:
    """R's write.table starts each row with a name or number that has no place in the header."""
    if {len(row) for row in rows} != {len(header) + 1} or not any(row[-1] for row in rows):
        return False
    if expects_names or all(row[0] in row[1:] for row in rows):
        return True
    return len({row[0] for row in rows if row[0].isdecimal()}) == len(rows)


def read_sheet(
    path: Path,
    *,
    required: Sequence[str],
    optional: Sequence[str] = (),
    row_names: str | None = None,
) -> pd.DataFrame:
    """The named columns as text, with "" for a blank, indexed by line number.

    An optional column that the file lacks is left out. If it lacks the column `row_names`, an
    unnamed first column stands for it. `attrs["delimiter"]` is the file's.
    """
    wanted = list(dict.fromkeys([*required, *optional]))
    named = [name for name in required if name != row_names] or required

    def suits(lines: Iterable[str]) -> bool:
        found = find_header(lines, wanted)
        return found is not None and count_found(named, found[2]) == count_found(named, named)

    text.require_small(path)
    if (found := find_header(text.lines(path, suits), wanted)) is None:
        raise InputError(f"{path} is empty. It needs a header with {some(wanted, limit=10)}.")
    start, delimiter, header = found
    rows = (
        (number, fields)
        for number, raw in text.rows(path, delimiter, after=start, suits=suits)
        if (fields := [field.strip() for field in raw]) != found[2]  # joined files repeat it
    )
    top = list(islice(rows, text.HEADER_LINES))
    lacks_names = row_names is not None and not count_found([row_names], header)
    if is_shifted := has_row_names(header, [row for _, row in top], expects_names=lacks_names):
        header = ["", *header]
    if row_names and lacks_names and header and header[0] in text.UNNAMED:
        header = [row_names, *header[1:]]

    places = {name: column_position(path, header, name) for name in wanted}
    for name in required:
        if places[name] is None:
            raise InputError(
                f"{path} has no column {name!r}. {suggest(name, filter(None, header))} "
                "Columns are split by tabs, commas or semicolons."
            )
    taken = {name: place for name, place in places.items() if place is not None}

    records = {}
    for number, fields in chain(top, rows):
        if any(fields[len(header) :]) or (is_shifted and len(fields) < len(header)):
            raise InputError(
                f"{path}, line {number}: {len(fields)} fields under {len(header)} column names. "
                f"Name every column, and put quotes around a value that holds {delimiter!r}."
            )
        fields += [""] * (len(header) - len(fields))
        records[number] = [fields[place] for place in taken.values()]
    index = pd.Index(list(records), name="line", dtype=int)
    sheet = pd.DataFrame(list(records.values()), index=index, columns=list(taken), dtype=str)
    sheet.attrs["delimiter"] = delimiter
    return sheet


def require_filled(sheet: pd.DataFrame, path: Path, columns: Sequence[str]) -> None:
    for column in columns:
        if len(blank := sheet.index[sheet[column] == ""]):
            raise InputError(
                f"{path}, line {blank[0]}: {column!r} is blank ({len(blank):,} such rows). "
                "Fill it in, or remove the row."
            )
