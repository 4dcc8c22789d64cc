"""Lines and fields of text files, gzipped or not, and of Excel workbooks."""

import csv
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from embryome.errors import InputError
from embryome.inputs.formats.workbook import Suits, is_workbook, workbook_lines
from embryome.inputs.lines import opener, plain_lines
from embryome.inputs.refusals import LIMITS, require_open_format, require_within

DELIMITERS = ("\t", ";", ",")
# How far down a file its header may be, below titles, comments and blank lines.
HEADER_LINES = 100
# What pandas and R call a column that had no name.
UNNAMED = ("", "Unnamed: 0", "...1")
TRUTHS = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "0.0"], False),
}

Row = tuple[int, list[str]]


def require_small(path: Path) -> None:
    """Sizes up a file that is to be held in memory, which is far quicker than reading it."""
    size = breaks = 0
    with suppress(OSError, EOFError, zlib.error), opener(path)(path, "rb") as file:  # see `lines`
        require_within(path, "bytes in a sheet or list", path.stat().st_size)
        while chunk := file.read(2**24):
            require_within(path, "bytes in a sheet or list", size := size + len(chunk))
            require_within(path, "lines", breaks := breaks + chunk.count(b"\n"))


def lines(path: Path, suits: Suits | None = None) -> Iterator[str]:
    """`suits` chooses among the worksheets of a workbook."""
    require_open_format(path)
    if is_workbook(path):
        yield from workbook_lines(path, suits)
    else:
        yield from plain_lines(path, LIMITS["characters in a line"])


def table_lines(path: Path, suits: Suits | None = None) -> Iterator[tuple[int, str]]:
    """The numbered lines of a table or list, but for comments."""
    for number, line in enumerate(lines(path, suits), start=1):
        require_within(path, "lines", number)
        if not is_comment(line):
            yield number, line


def top_lines(text: Iterable[str]) -> list[tuple[int, str]]:
    """The numbered lines among which a header may be."""
    return [pair for pair in enumerate(islice(text, HEADER_LINES), start=1) if pair[1].strip()]


def split(line: str, delimiter: str) -> list[str]:
    try:
        return [field.strip() for field in next(reader([line.rstrip(" \n")], delimiter), [])]
    except csv.Error:  # a field too long for any table, so this is not the delimiter
        return []


def reader(text: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(text, delimiter=delimiter, skipinitialspace=True)


def trimmed(fields: list[str]) -> list[str]:
    """Without the empty fields that a spreadsheet leaves at the end of a row."""
    end = len(fields)
    while end and not fields[end - 1].strip():
        end -= 1
    return fields[:end]


def top_rows(top: list[tuple[int, str]]) -> tuple[str, list[Row], int] | None:
    """The delimiter that most of these lines have, their fields, and their usual number."""
    top = [(number, line) for number, line in top if not is_comment(line)]
    for delimiter in (*DELIMITERS, " "):
        if 2 * sum(delimiter in line for _, line in top) >= max(len(top), 1):
            found = [(number, trimmed(split(line, delimiter))) for number, line in top]
            if widths := sorted(len(fields) for _, fields in found if len(fields) > 1):
                return delimiter, found, widths[len(widths) // 2]
    return None


def rows(
    path: Path, delimiter: str, *, after: int = 0, suits: Suits | None = None
) -> Iterator[Row]:
    """The line number and fields of each row below line `after`, but for blanks and comments."""
    numbers: list[int] = []  # of the lines that the row spans
    has_ended = False

    def below() -> Iterator[str]:
        nonlocal has_ended
        for number, line in table_lines(path, suits):
            if number > after and (numbers or line.strip()):
                numbers.append(number)
                yield line.rstrip(" \n") + "\n"
        has_ended = True

    try:
        for fields in reader(below(), delimiter):
            # Two stray marks make one field of all the rows between them.
            spanning = [field for field in fields if "\n" in field] if len(numbers) > 1 else []
            if has_ended or any(field.count(delimiter) >= len(fields) - 1 for field in spanning):
                raise InputError(
                    f"{path}, line {numbers[0]}: a quotation mark is not closed in its row. "
                    "Remove or double it."
                )
            if any(field.strip() for field in fields):
                yield numbers[0], fields
            numbers.clear()
    except csv.Error as error:
        raise InputError(
            f"{path}, line {numbers[0]}: {error}. Check its quotation marks."
        ) from None


def plain_rows(path: Path, separator: str = "\t") -> Iterator[Row]:
    """For formats that have no quoting. Only the quotes around a whole field are dropped."""
    require_small(path)
    for number, line in table_lines(path):
        if line.strip():
            fields = [unquoted(field.strip()) for field in re.split(separator, line)]
            if any(fields):
                yield number, fields


def unquoted(field: str) -> str:
    is_quoted = len(field) > 1 and field[0] == field[-1] == '"'
    return field[1:-1].replace('""', '"').strip() if is_quoted else field


def is_comment(line: str) -> bool:
    """A name such as `#1` may start a row, so a comment needs a space after its `#`."""
    return line.startswith(("# ", "##", "```"))


def tidy(name: object) -> str:
    """A name without spaces around it, and with one encoding of each accent and space."""
    return normalize("NFC", str(name).strip().replace("\xa0", " "))
