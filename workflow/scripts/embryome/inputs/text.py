"""Lines and fields of text files, gzipped or not."""

import csv
import gzip
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from embryome.errors import InputError

DELIMITERS = ("\t", ";", ",")
# How far down a file its header may be, below titles, comments and blank lines.
HEADER_LINES = 100

Row = tuple[int, list[str]]


def lines(path: Path) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            yield from file
    except UnicodeDecodeError:
        raise InputError(
            f"{path} is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8), "
            "or, if it is gzipped, end its name with .gz."
        ) from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


def split(line: str, delimiter: str) -> list[str]:
    return [field.strip() for field in next(reader([line], delimiter), [])]


def reader(text: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    return csv.reader(text, delimiter=delimiter, skipinitialspace=True)


def rows(path: Path, delimiter: str, *, after: int = 0) -> Iterator[Row]:
    """The line number and fields of each row below line `after`, but for blanks and comments."""
    number = 0

    def below() -> Iterator[str]:
        nonlocal number
        for number, line in enumerate(lines(path), start=1):
            if number > after and not is_comment(line):
                yield line.rstrip(" \n") + "\n"

    try:
        for fields in reader(below(), delimiter):
            if any("\n" in field for field in fields[-1:]):
                raise InputError(f"{path}: a quotation mark is never closed. Remove or double it.")
            if any(field.strip() for field in fields):
                yield number, fields
    except csv.Error as error:
        raise InputError(f"{path}, line {number}: {error}. Check its quotation marks.") from None


def is_comment(line: str) -> bool:
    """A name such as `#1` may start a row, so a comment needs a space after its `#`."""
    return line.startswith(("# ", "##"))
