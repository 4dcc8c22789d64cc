"""Reads the tables that describe an embryo's shape."""

from pathlib import Path

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.inputs.messages import some
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.table_numbers import NumberReader, stage_numbers
from embryome.inputs.text import TRUTHS, tidy

AXES = ["x", "y", "z"]


def read_rows(path: Path, columns: dict[str, type], defaults: dict[str, str]) -> pd.DataFrame:
    """A table's columns as these types. Only a column with a default may be absent or blank."""
    required = [name for name in columns if name not in defaults]
    sheet = read_sheet(path, required=required, optional=list(defaults))
    require_filled(sheet, path, required)
    table = sheet.reindex(columns=list(columns), fill_value="").map(tidy).astype(object)
    is_staged = table["stage"] != ""
    stages = stage_numbers(table["stage"][is_staged], path)
    for name, default in defaults.items():
        table[name] = table[name].where(table[name] != "", default)
    table["stage"] = stages.reindex(table.index, fill_value=0)

    if measures := [name for name, kind in columns.items() if kind is float]:
        reader = NumberReader(path, doubts_points=sheet.attrs["delimiter"] == ";")
        rows = zip(table.index, table[measures].to_numpy().tolist(), strict=True)
        values = np.reshape([reader.read(*row, measures) for row in rows], (-1, len(measures)))
        reader.finish()
        for row, column in np.argwhere(~np.isfinite(values)):
            raise InputError(
                f"{path}, line {table.index[row]}: column {measures[column]} holds "
                f"{values[row, column]}. Write a number such as 12.5."
            )
        table[measures] = values
    if table.empty:
        raise InputError(f"{path} has no rows below its header.")
    return table.astype(columns)


def read_contacts(path: Path, *, symmetric: bool) -> pd.DataFrame:
    columns = {"stage": int, "cell_a": str, "cell_b": str, "side": str}
    contacts = read_rows(path, columns, {} if symmetric else {"side": "same"})
    return contacts.assign(side=contacts.side.str.lower())


def read_sisters(path: Path) -> pd.DataFrame:
    return read_rows(path, {"stage": int, "cell_a": str, "cell_b": str}, {})


def read_areas(path: Path, *, symmetric: bool) -> pd.DataFrame:
    """Without a `stage` column the table is of one stage, which its number of cells gives."""
    names = ["embryo", "timepoint", "blastomere", "side", "neighbour", "neighbour_side"]
    defaults = {"stage": "0", "timepoint": "", "neighbour_side": ""} | (
        {} if symmetric else {"side": ""}
    )
    areas = read_rows(path, {"stage": int, **dict.fromkeys(names, str), "area": float}, defaults)
    if (areas.area < 0).any():
        raise InputError(f"{path}: column area holds a negative number.")
    for side in ("side", "neighbour_side"):
        areas[side] = areas[side].str.lower() if symmetric else ""
    if areas.side.nunique() > 2:
        raise InputError(f"{path}: column side holds {some(areas.side)}. An embryo has two sides.")
    if len(
        lost := areas[
            areas.neighbour.isin(areas.blastomere) & ~areas.neighbour_side.isin(areas.side)
        ]
    ):
        raise InputError(f"{path}: neighbour {lost.neighbour.iloc[0]} has no known neighbour_side.")
    if areas.duplicated(["stage", *names]).any():
        raise InputError(
            f"{path}: a contact is listed twice. Tell the rows apart by a timepoint column."
        )
    cells = areas.blastomere.nunique() * (2 if symmetric else 1)
    return areas.assign(stage=areas.stage.replace(0, cells))


def read_positions(path: Path) -> pd.DataFrame:
    """A radius of zero is unknown."""
    columns = {"stage": int, "blastomere": str, **dict.fromkeys([*AXES, "radius"], float)}
    defaults = {"radius": "0", "approximate": "false"}
    positions = read_rows(path, columns | {"approximate": str}, defaults)
    if len(repeated := positions[positions.duplicated(["stage", "blastomere"])]):
        raise InputError(f"{path}: {repeated.blastomere.iloc[0]} has two rows. Give one side only.")
    approximate = positions.approximate.str.lower().map(TRUTHS)
    if len(odd := positions.approximate[approximate.isna()]):
        raise InputError(
            f"{path}, line {odd.index[0]}: approximate is {odd.iloc[0]!r}. Write true or false."
        )
    return positions.assign(approximate=approximate.astype(bool))
