"""The embryo, stage and mother of each cell of a lineage dataset."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import NO_VALUE, read_cell_sheet, read_obs, require_known
from embryome.inputs.messages import some
from embryome.inputs.table_numbers import stage_numbers

KNOWN = ("blastomere", "side")  # of all cells or some
SIDE_WORDS = {"": "", "right": "right", "r": "right", "left": "left", "l": "left"}


def column_names(columns: Mapping[str, str | None]) -> tuple[list[str], list[str]]:
    """The required and the optional columns. A mother column that the config names is required."""
    required = [str(columns["embryo"]), str(columns["stage"])]
    required += [name for role in KNOWN if (name := columns.get(role))]
    return ([*required, columns["mother"]], []) if columns["mother"] else (required, ["mother"])


def read_lineage_cells(
    columns: Mapping[str, str | None], *, counts: Path, sheet: Path | None
) -> pd.DataFrame:
    """Indexed by cell. Without a sheet, the columns are those of the h5ad."""
    required, optional = column_names(columns)
    if sheet is None:
        return with_roles(read_obs(counts, required=required, optional=optional), columns, counts)
    listed = read_cell_sheet(sheet, cell=str(columns["cell"]), required=required, optional=optional)
    return with_roles(listed, columns, sheet)


def with_roles(found: pd.DataFrame, columns: Mapping[str, str | None], path: Path) -> pd.DataFrame:
    """The checked columns embryo, stage (a number) and, if known, mother, blastomere and side."""
    if not len(found):
        raise InputError(f"{path} lists no cells.")
    names = {role: columns[role] or role for role in ("embryo", "stage", "mother")}
    if names["mother"] not in found or (found[names["mother"]] == "").all():
        del names["mother"]
    cells = pd.DataFrame({role: found[name] for role, name in names.items()})
    for role, name in names.items():
        require_known(cells, role, path, column=name)

    cells["stage"] = stage_numbers(cells["stage"], path, name=names["stage"])
    if "mother" in cells:
        for (stage, embryo), mothers in cells.groupby(["stage", "embryo"])["mother"]:
            if mothers.nunique() > 1:
                raise InputError(
                    f"{path}: embryo {embryo!r} at stage {stage} has the mothers {some(mothers)}. "
                    "Give each embryo of a stage a name of its own, and one mother."
                )
    for role in KNOWN:
        if column := columns.get(role):
            cells[role] = ["" if NO_VALUE.fullmatch(value) else value for value in found[column]]
    if "side" in cells:
        if unknown := [word for word in cells.side.unique() if word.lower() not in SIDE_WORDS]:
            raise InputError(
                f"{path}: {columns['side']!r} holds {some(unknown)}. Write left or right, or "
                "leave it blank."
            )
        cells["side"] = [SIDE_WORDS[word.lower()] for word in cells.side]
    return cells


def require_room(cells: pd.DataFrame, *, copies: int, path: Path) -> None:
    """Refuses an embryo that has a blastomere, or one of its sides, too often."""
    for keys, most in ((["blastomere"], copies), (["blastomere", "side"], 1)):
        if set(keys) <= set(cells):
            counts = (
                cells[(cells[keys] != "").all(axis=1)].groupby(["stage", "embryo", *keys]).size()
            )
            if len(crowded := counts[counts > most]):
                stage, embryo, *place = crowded.index[0]
                raise InputError(
                    f"{path}: embryo {embryo!r} at stage {stage} has {crowded.iloc[0]} cells that "
                    f"are {' '.join(place)}, and room for {most}. Leave a doubtful name blank."
                )


def embryo_table(cells: pd.DataFrame, *, sides: int, path: Path) -> pd.DataFrame:
    """How many cells each embryo has, and how many it would have if it were complete."""
    keys = [key for key in ("stage", "embryo", "mother") if key in cells]
    embryos = cells.groupby(keys).size().rename("n_cells").reset_index()
    embryos["n_expected"] = embryos["stage"] * sides // 2
    if len(crowded := embryos[embryos["n_cells"] > embryos["n_expected"]]):
        first = crowded.iloc[0]
        raise InputError(
            f"{path}: embryo {first['embryo']!r} has {first['n_cells']} cells, but stage "
            f"{first['stage']} allows {first['n_expected']} with `sides: {sides}` "
            f"({len(crowded)} such embryos). Check the stage, and that no two embryos share a name."
        )
    return embryos


def describe_stages(embryos: pd.DataFrame, *, published: Mapping[str, int]) -> list[str]:
    """One line per stage, beside the published number of embryos where there is one."""
    lines = []
    for stage in sorted({*embryos["stage"], *map(int, published)}):
        at_stage = embryos[embryos["stage"] == stage]
        complete = (at_stage["n_cells"] == at_stage["n_expected"]).sum()
        line = (
            f"Stage {stage}: {at_stage['n_cells'].sum()} cells; "
            f"embryos: {len(at_stage)} ({complete} complete)"
        )
        in_paper = published.get(str(stage))
        lines.append(f"{line}." if in_paper is None else f"{line}, in the paper: {in_paper}.")
    return lines
