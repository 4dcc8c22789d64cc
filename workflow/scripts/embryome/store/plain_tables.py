"""TSV files for the steps that run the model, whose environment has no pandas."""

import csv
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np


def read_columns(path: Path) -> dict[str, np.ndarray]:
    """Every column, as text."""
    with path.open(encoding="utf-8", newline="") as file:
        columns = zip(*csv.reader(file, delimiter="\t"), strict=True)
        return {name: np.array(values, dtype=str) for name, *values in columns}


def is_missing(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow(header)
        writer.writerows(["" if is_missing(value) else value for value in row] for row in rows)
