"""Reads the tables that describe an embryo's shape."""

from pathlib import Path

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.inputs.sheets import read_sheet

AXES = ["x", "y", "z"]


def read_rows(path: Path, columns: dict[str, type], defaults: dict[str, str]) -> pd.DataFrame:
    """A table's columns as these types. Only a column with a default may be absent or blank."""
    required = [name for name in columns if name not in defaults]
    table = read_sheet(path, required=required, optional=list(defaults)).reindex(
        columns=list(columns)
    )
    for name, kind in columns.items():
        text = table[name].astype(object).fillna("").replace("", defaults.get(name, ""))
        if kind is str:
            table[name], is_bad = text, (text == "") & (name not in defaults)
        else:
            table[name] = pd.to_numeric(text, errors="coerce")
            is_bad = ~np.isfinite(table[name]) | ((table[name] % 1 != 0) & (kind is int))
        if is_bad.any():
            wanted = {str: "a name", int: "a whole number", float: "a number such as 12.5"}[kind]
            raise InputError(
                f"{path}: column {name} holds {text[is_bad].iloc[0]!r}. Write {wanted}."
            )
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
    if not symmetric:
        areas[["side", "neighbour_side"]] = ""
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
    return positions.assign(
        approximate=positions.approximate.str.lower().isin(["true", "yes", "1"])
    )
