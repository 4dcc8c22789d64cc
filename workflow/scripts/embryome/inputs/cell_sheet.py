"""Joins a sheet of cells to the counts. Both kinds of dataset do so alike."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.h5ad import is_h5ad, read_annotations
from embryome.inputs.messages import some, suggest
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.table_numbers import NumberReader, is_number
from embryome.inputs.text import tidy
from embryome.inputs.times import label

# How R, Python and spreadsheets write a missing value. Slashes join an embryo's several columns.
NO_VALUE = re.compile(r"(^|/)(na|<na>|#?n/a|nan|none|null)($|/)", re.IGNORECASE)


def as_text(column: pd.Series) -> pd.Series:
    """A column of an h5ad as a sheet would hold it, with "" for a missing value."""
    codes, values = pd.factorize(column)
    # NumPy prints a single-precision 8.1 as 8.1, where Python would give 8.100000381469727.
    plain = [float(str(v)) if values.dtype.kind == "f" else v for v in values.to_numpy()]
    labels = pd.Index([*(tidy(label(value)) for value in plain), ""], dtype=object)
    return pd.Series(labels[codes], index=column.index)


def read_obs(path: Path, *, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Columns of the cell table of an h5ad, zarr or loom as text, indexed by cell."""
    if not is_h5ad(path):
        raise InputError(f"{path} says nothing about its cells. Set `cells` to a sheet that does.")
    obs = read_annotations(path, "obs", [*required, *optional])
    for name in required:
        if name not in obs:
            raise InputError(
                f"{path} has no column {name!r} in obs. {suggest(name, obs.columns)} "
                "Name the right one under `columns`."
            )
    columns = {name: as_text(obs[name]) for name in [*required, *optional] if name in obs}
    cells = pd.Index([*map(tidy, obs.index)], dtype=object)
    return pd.DataFrame({name: c.to_numpy() for name, c in columns.items()}, index=cells)


def refuse_thousands(column: pd.Series, path: Path) -> None:
    """In a file with semicolons, the time 1.200 may come before 900 or after it."""
    values = column[column != ""].drop_duplicates()
    if all(map(is_number, values)):
        reader = NumberReader(path, doubts_points=True)
        for line, value in values.items():
            reader.read(line, [value], [column.name])
        reader.finish()


def read_cell_sheet(
    path: Path, *, cell: str, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> pd.DataFrame:
    """A sheet with one row per cell, indexed by cell."""
    sheet = read_sheet(path, required=[cell, *required], optional=optional, row_names=cell)
    for name in sheet.columns.drop(cell) if sheet.attrs["delimiter"] == ";" else ():
        refuse_thousands(sheet[name], path)
    sheet = sheet.map(tidy)
    require_filled(sheet, path, [cell])
    if len(repeats := sheet[sheet[cell].duplicated()]):
        raise InputError(
            f"{path}, line {repeats.index[0]}: duplicate cells: {some(repeats[cell])}. "
            "Give each cell one row, and a name of its own."
        )
    return sheet.set_axis(pd.Index(sheet[cell].to_numpy(), dtype=object))


def in_order_of(cells: pd.Index, sheet: pd.DataFrame, path: Path) -> pd.DataFrame:
    if len(missing := cells[~cells.isin(sheet.index)]):
        raise InputError(
            f"{len(missing):,} of the {len(cells):,} cells in the counts are missing from {path}: "
            f"{some(missing)}. The sheet's names look like {some(sheet.index, limit=2)}. "
            "Add them, or set `only_listed_cells: true` to leave them out."
        )
    return sheet.loc[cells]


def require_known(cells: pd.DataFrame, role: str, path: Path, *, column: str) -> None:
    if len(blank := cells.index[cells[role] == ""]):
        raise InputError(
            f"{path}: column {column!r} is missing for {len(blank):,} cells: {some(blank)}. "
            f"Give every cell its {role}, or remove those cells."
        )


def lookalike_notes(cells: pd.DataFrame) -> Iterator[str]:
    """Such names stay apart, since case can matter, but are more often a slip of the keyboard.

    `NA` stays a name too, but is more often a missing value.
    """
    for role in cells.columns.intersection(["embryo", "mother", "domain", "cell_type"]):
        spellings: dict[str, list[str]] = {}
        for name in cells[role].unique():
            plain = "".join(normalize("NFKC", name).casefold().split()).rstrip(".")
            spellings.setdefault(plain, []).append(name)
        if unknown := [name for name in cells[role].unique() if NO_VALUE.search(name)]:
            fix = "remove those cells" if role in ("embryo", "mother") else "leave it blank"
            yield (
                f"The {role} {some(unknown)} looks like a missing value, but counts as one {role} "
                f"of that name. If it means unknown, {fix}."
            )
        if alike := [name for names in spellings.values() if len(names) > 1 for name in names]:
            yield f"These {role} names look alike, but count as different: {some(alike, limit=6)}."
