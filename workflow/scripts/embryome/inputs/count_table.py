"""Counts as CSV or TSV, with the cells in rows or in columns."""

from collections.abc import Collection, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.matrix import Matrix, row_blocks
from embryome.inputs.messages import some

ROWS_AT_ONCE = 256


def trimmed(fields: list[str]) -> list[str]:
    """Without the empty fields that a spreadsheet leaves at the end of a row."""
    end = len(fields)
    while end and not fields[end - 1].strip():
        end -= 1
    return fields[:end]


def find_header(path: Path) -> tuple[int, str, list[str]]:
    """The header's line, the delimiter, and the names above the counts."""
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
        return number, delimiter, header if len(header) == width - 1 else header[1:]
    raise InputError(
        f"{path} is not a table of counts. That has a header, then one row per gene or cell that "
        "starts with its name, with tabs, commas or semicolons between the fields."
    )


def as_numbers(path: Path, line: int, fields: list[str], columns: Sequence[str]) -> np.ndarray:
    if len(fields) != len(columns):
        raise InputError(
            f"{path}, line {line}: {len(fields)} values under {len(columns)} column names. "
            "Fill in the missing values with counts, or remove the line if it is a note."
        )
    try:
        return np.array(fields, dtype=np.float64)
    except ValueError:
        pass
    for column, field in zip(columns, fields, strict=True):
        try:
            float(field)
        except ValueError:
            problem = "a missing value" if field.strip() in ("", "NA") else "not a number"
            raise InputError(
                f"{path}, line {line}, column {column!r}: {field!r} is {problem}. Give raw counts "
                "as plain digits (0 for none), and no column of text but the first."
            ) from None
    raise AssertionError("NumPy and Python read numbers alike")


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
    start, delimiter, columns = find_header(path)
    names, parts = [], []
    body = text.rows(path, delimiter, after=start)
    while batch := list(islice(body, ROWS_AT_ONCE)):
        names += [fields[0].strip() for _, fields in batch]
        numbers = [as_numbers(path, line, trimmed(fields)[1:], columns) for line, fields in batch]
        parts.append(sparse.csr_matrix(np.array(numbers)))
    if not parts:
        raise InputError(f"{path} has no counts below its header on line {start}.")
    values = sparse.vstack(parts, format="csr")
    if cells_in == "auto":
        cells_in = "rows" if cells_are_rows(path, names, columns, known_cells) else "columns"
    if cells_in == "columns":
        names, columns, values = columns, names, values.T.tocsr()
    return Matrix(
        str(path), pd.Index(names), pd.DataFrame(index=columns), lambda: row_blocks(values)
    )
