"""Counts as CSV or TSV, with the cells in rows or in columns."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.matrix import Matrix, row_blocks
from embryome.inputs.messages import some

ROWS_AT_ONCE = 256
MISSING = ("", "NA")


def trimmed(fields: list[str]) -> list[str]:
    """Without the empty fields that a spreadsheet leaves at the end of a row."""
    end = len(fields)
    while end and not fields[end - 1].strip():
        end -= 1
    return fields[:end]


def find_header(path: Path) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter, and the name of each column."""
    top = [
        (number, line)
        for number, line in enumerate(islice(text.lines(path), text.HEADER_LINES), start=1)
        if line.strip() and not text.is_comment(line)
    ]
    for delimiter in (*text.DELIMITERS, " "):
        if 2 * sum(delimiter in line for _, line in top) <= len(top):
            continue
        rows = [(number, trimmed(text.split(line, delimiter))) for number, line in top]
        widths = [len(fields) for _, fields in rows if len(fields) > 1]
        if len(widths) < 2:
            continue
        width = sorted(widths)[len(widths) // 2]
        # R leaves out the name of the first column, so a header may be one field short.
        number, header = next(row for row in rows if len(row[1]) >= max(width - 1, 2))
        return number, delimiter, ["", *header] if len(header) == width - 1 else header
    raise InputError(
        f"{path} is not a table of counts. That has a header, then one row per gene or cell that "
        "starts with its name, with tabs, commas or semicolons between the fields."
    )


def is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def as_numbers(path: Path, line: int, fields: list[str], columns: Sequence[str]) -> Floats:
    try:
        return np.array(fields, dtype=np.float64)
    except ValueError:
        place = [*map(is_number, fields)].index(False)
    problem = "a missing value" if fields[place].strip() in MISSING else "not a number"
    raise InputError(
        f"{path}, line {line}, column {columns[place]!r}: {fields[place]!r} is {problem}. "
        "Give raw counts as plain digits, with 0 for none."
    )


def full_rows(path: Path, delimiter: str, *, after: int, width: int) -> Iterator[text.Row]:
    for line, fields in text.rows(path, delimiter, after=after):
        if len(fields) < width or len(trimmed(fields)) > width:
            raise InputError(
                f"{path}, line {line}: {len(trimmed(fields)) - 1} values under {width - 1} column "
                "names. Give each column a name and a count, or remove the line if it is a note."
            )
        yield line, fields


def descriptive_columns(
    header: Sequence[str], rows: Sequence[text.Row], known_cells: Collection[str]
) -> list[int]:
    """Beside columns of cells there may be columns of text about the genes, such as symbols."""
    others = [place for place in range(1, len(header)) if header[place] not in known_cells]
    if len(others) == len(header) - 1:
        return []
    return [
        place
        for place in others
        if any(row[place].strip() not in MISSING and not is_number(row[place]) for _, row in rows)
    ]


def cells_are_rows(
    path: Path, rows: Sequence[str], columns: Sequence[str], known_cells: Collection[str]
) -> bool:
    in_rows, in_columns = (len(set(names).intersection(known_cells)) for names in (rows, columns))
    if not in_rows and not in_columns:
        raise InputError(
            f"{path}: no cell of the sheet ({some(known_cells, limit=3)}) names a row "
            f"({some(rows, limit=3)}) or a column ({some(columns, limit=3)}). "
            "Use the same names in both files."
        )
    if min(in_rows, in_columns) > max(in_rows, in_columns) / 2:
        raise InputError(
            f"{path}: the sheet's cells name both rows and columns. "
            "Set `cells_in: rows` or `cells_in: columns`."
        )
    return in_rows > in_columns


def read_count_table(path: Path, *, known_cells: Collection[str], cells_in: str) -> Matrix:
    """With `cells_in="auto"`, the cells are on the side that holds the known names."""
    start, delimiter, header = find_header(path)
    if header[0] in known_cells:
        raise InputError(f"{path} starts with the cell {header[0]!r}. Put the genes' names first.")
    body = full_rows(path, delimiter, after=start, width=len(header))
    if not (first := list(islice(body, ROWS_AT_ONCE))):
        raise InputError(f"{path} has no counts below its header on line {start}.")
    described = [] if cells_in == "rows" else descriptive_columns(header, first, known_cells)
    is_count = [place > 0 and place not in described for place in range(len(header))]
    columns = list(compress(header, is_count))

    labels, parts, body = [], [], chain(first, body)
    while batch := list(islice(body, ROWS_AT_ONCE)):
        labels += [[row[place].strip() for place in (0, *described)] for _, row in batch]
        numbers = [
            as_numbers(path, line, [*compress(row, is_count)], columns) for line, row in batch
        ]
        parts.append(sparse.csr_matrix(np.array(numbers)))
    values, names = sparse.vstack(parts, format="csr"), [row[0] for row in labels]
    if cells_in == "auto":
        cells_in = "rows" if cells_are_rows(path, names, columns, known_cells) else "columns"
    if cells_in == "rows" and described:
        raise InputError(f"{path}: column {header[described[0]]!r} holds text. Give counts only.")
    if cells_in == "rows":
        cells, genes = names, pd.DataFrame(index=columns)
    else:
        about = {header[place]: [row[n] for row in labels] for n, place in enumerate(described, 1)}
        cells, genes, values = columns, pd.DataFrame(about, index=names), values.T.tocsr()
    return Matrix(str(path), pd.Index(cells), genes, lambda: row_blocks(values))
