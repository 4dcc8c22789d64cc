"""Reads the tables that say where genes are high, and which type each blastomere has."""

from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.table_numbers import stage_numbers
from embryome.inputs.text import TRUTHS, tidy
from embryome.lineage.geometry import require_blastomeres


def stage_rows(
    path: Path | None, stage: str, blastomeres: list[str], *, required: str, optional: list[str]
) -> pd.DataFrame:
    """The rows of a user's table that name a blastomere at this stage."""
    columns = ["stage", "blastomere", required]
    if path is None:
        return pd.DataFrame(columns=columns + optional, dtype=object)
    table = read_sheet(path, required=columns, optional=optional)
    table = table.reindex(columns=columns + optional).fillna("").map(tidy)
    if required == "gene":  # only in a table of names may a place stay open
        require_filled(table, path, ["blastomere"])
    rows = table[(stage_numbers(table.stage, path) == int(stage)) & (table.blastomere != "")]
    require_blastomeres(rows.blastomere, blastomeres, stage, path)
    return rows


def read_markers(path: Path | None, stage: str, blastomeres: list[str]) -> pd.DataFrame:
    """A row for each marker, with the blastomeres where it is high."""
    rows = stage_rows(path, stage, blastomeres, required="gene", optional=["name", "verified"])
    rows = rows.assign(
        gene=rows.gene.where(rows.gene != "", rows["name"]),
        verified=[TRUTHS.get(word.lower(), True) for word in rows.verified],
    )
    if len(blank := rows.index[rows.gene == ""]):
        raise InputError(f"{path}, line {blank[0]} names no gene. Fill it in, or remove the row.")
    markers = [
        (gene, group["name"].iloc[0], list(group.blastomere), group.verified.all())
        for gene, group in rows.groupby("gene", sort=False)
    ]
    return pd.DataFrame(markers, columns=["gene", "name", "high_in", "verified"])


def read_type_names(path: Path | None, stage: str, blastomeres: list[str]) -> pd.DataFrame:
    rows = stage_rows(path, stage, blastomeres, required="cell_type", optional=["example_cell"])
    for name in rows.blastomere[rows.blastomere.duplicated()]:
        raise InputError(f"{path}: {name} is listed twice at stage {stage}. Keep one row.")
    return rows
