"""Lines of a UTF-8 file, gzipped or not. It imports no reader, so that none realigns reads."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from embryome.errors import InputError
from embryome.inputs.messages import over_limit

LONGEST_LINE = 100_000_000
NOT_TEXT = (
    "is not UTF-8 text. Save it as UTF-8 (in a spreadsheet: CSV UTF-8), "
    "or, if it is gzipped, end its name with .gz."
)
HOLDS_NUL = f"{NOT_TEXT} It holds a NUL byte, as damaged files do."


def opener(path: Path) -> Any:
    return gzip.open if path.suffix.lower() == ".gz" else open


@contextmanager
def opened_text(path: Path) -> Iterator[TextIO]:
    try:
        with opener(path)(path, "rt", encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError:
        raise InputError(f"{path} {NOT_TEXT}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None


def checked_lines(file: TextIO, path: Path, longest: int = LONGEST_LINE) -> Iterator[str]:
    for line in iter(partial(file.readline, longest + 1), ""):
        if len(line) > longest:
            raise InputError(over_limit(path, "characters in a line", longest))
        if "\0" in line:
            raise InputError(f"{path} {HOLDS_NUL}")
        yield line


def plain_lines(path: Path, longest: int = LONGEST_LINE) -> Iterator[str]:
    with opened_text(path) as file:
        yield from checked_lines(file, path, longest)


def blocks_of_lines(path: Path, *, after: int, size: int) -> Iterator[str]:
    """The text below line `after`, as whole lines of about `size` characters together."""
    with opened_text(path) as file:
        lines = checked_lines(file, path)
        for _ in range(after):
            next(lines, "")
        while block := file.read(size):
            if "\0" in block:
                raise InputError(f"{path} {HOLDS_NUL}")
            yield block + next(lines, "")
