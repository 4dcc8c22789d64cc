"""Numbers and stages in the text of a user's table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.inputs.messages import some

# "16", "16.0", "16-cell" or "16 cell stage".
STAGE = re.compile(r"0*([1-9]\d{0,5})(?:[.,]0+)?(?:[ _-]?cells?(?:[ _-]stage)?)?", re.IGNORECASE)
MAYBE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")
MISSING = ("", "NA")


def stage_number(stage: str) -> int | None:
    if re.fullmatch(r"[\d.]+[eE]\+?\d+", stage) and is_number(stage):  # as NumPy saves numbers
        stage = str(float(stage))
    return int(match[1]) if (match := STAGE.fullmatch(stage)) else None


def stage_numbers(column: pd.Series, path: Path, *, name: str = "stage") -> pd.Series:
    """The number of cells that each stage of a lineage stands for."""
    numbers = {stage: stage_number(stage) for stage in column.unique()}
    if unread := [stage for stage, number in numbers.items() if number is None]:
        raise InputError(
            f"{path}: column {name!r} holds {some(unread)}. "
            "Write the number of cells in a whole embryo, such as 16."
        )
    return column.map(numbers).astype(int)


def is_number(text: str) -> bool:
    try:
        float(text.replace(",", "."))
    except ValueError:
        return False
    return True


@dataclass
class NumberReader:
    """Reads the rows of one file, whose decimal mark is a point or a comma.

    `2.000` may be two or two thousand. It is two if another number of the file, such as `0.5`,
    shows that the mark is decimal. Only `finish` can know, so it must be called.
    """

    path: Path
    doubts_points: bool  # a comma is always in doubt
    decimal_marks: set[str] = field(default_factory=set)
    first_use: dict[str, str] = field(default_factory=dict)

    def read(self, line: int, fields: Sequence[str], columns: Sequence[str]) -> Floats:
        def at(place: int) -> str:
            return f"{self.path}, line {line}, column {columns[place]!r}: {fields[place]!r}"

        joined = "".join(fields)
        plain = [text.replace(",", ".") for text in fields] if "," in joined else fields
        try:
            values = np.array(plain, dtype=np.float64)
        except ValueError:
            place = [*map(is_number, fields)].index(False)
            problem = "a missing value" if fields[place].strip() in MISSING else "not a number"
            raise InputError(
                f"{at(place)} is {problem}. Write plain digits, such as 0 or 1200."
            ) from None
        for mark in ".,":
            if mark in joined and mark not in self.decimal_marks:
                places = [place for place, text in enumerate(fields) if mark in text]
                self.first_use.setdefault(mark, at(places[0]))
                if not all(MAYBE_THOUSANDS.fullmatch(fields[place]) for place in places):
                    self.decimal_marks.add(mark)
        return values

    def finish(self) -> None:
        for mark, where in self.first_use.items():
            is_doubted = mark == "," or self.doubts_points or len(self.first_use) > 1
            if is_doubted and mark not in self.decimal_marks:
                raise InputError(
                    f"{where} is ambiguous, since {mark!r} may mark decimals or thousands. Save "
                    "the file without thousands separators, or as xlsx."
                )
