"""An Excel worksheet as lines of tab-separated text, so that every reader of tables takes it."""

import csv
import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

from embryome.errors import InputError
from embryome.inputs.messages import some
from embryome.inputs.refusals import damage_reported, require_within
from embryome.inputs.times import label

Suits = Callable[[Iterator[str]], bool]


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def shown(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else " ".join(label(value).splitlines())


def worksheet_lines(sheet: Any) -> Iterator[str]:
    sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
    width = 0
    for row in sheet.iter_rows(values_only=True):
        fields = [shown(value) for value in row]
        if any(fields):  # a row ends at its last value, but a line of text has every field
            width = max(width, len(fields))
            fields += [""] * (width - len(fields))
        csv.writer(line := io.StringIO(), delimiter="\t", lineterminator="\n").writerow(fields)
        yield line.getvalue() if any(fields) else "\n"


def workbook_lines(path: Path, suits: Suits | None) -> Iterator[str]:
    """Of the only worksheet that holds anything, or else the only one that suits."""
    import openpyxl  # slow to load, and most files are text

    with damage_reported(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        require_within(path, "bytes in the unpacked workbook", size)
        with warnings.catch_warnings(action="ignore"):  # about styles
            book = openpyxl.load_workbook(path, read_only=True, data_only=True)
        with closing(book):
            shown_sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            filled = [one for one in shown_sheets if any(map(str.strip, worksheet_lines(one)))]
            suited = [one for one in filled if suits and suits(worksheet_lines(one))] or filled
            if len(suited) > 1:
                raise InputError(
                    f"{path} has the worksheets {some(sheet.title for sheet in suited)}, and any "
                    "could be meant. Save the right one as a file of its own."
                )
            for sheet in suited:
                yield from worksheet_lines(sheet)
