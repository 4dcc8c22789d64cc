"""The time point, stage, embryo, domain and type of each cell of an atlas."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.inputs import times
from embryome.inputs.cell_sheet import (
    in_order_of,
    lookalike_notes,
    read_cell_sheet,
    read_obs,
    require_known,
)
from embryome.inputs.cell_type_files import types_of_cells
from embryome.inputs.h5ad import is_h5ad
from embryome.inputs.messages import some
from embryome.replicates import NOT_RECORDED, has_embryos, joined_names, replicate_note
from embryome.tables import read_tables

ROLES = ("embryo", "time", "domain", "cell_type", "batch")


def read_annotations(
    cells: pd.Index, columns: Mapping[str, Any], *, counts: Path, sheet: Path | None
) -> pd.DataFrame:
    """A column for each role that `columns` names. The sheet's columns go before the h5ad's.

    The embryo may take several columns. If it names none, a column `embryo` serves if there is one.
    """
    named = {
        role: [name] if isinstance(name, str) else name
        for role in ROLES
        if (name := columns[role]) is not None
    }
    needed = list(dict.fromkeys(chain.from_iterable(named.values())))
    wanted = list(dict.fromkeys(needed + ["embryo"] * ("embryo" not in named)))
    in_obs = pd.DataFrame(index=cells)
    if sheet is None or is_h5ad(counts):
        in_obs = read_obs(counts, required=[] if sheet else needed, optional=wanted)
    found = pd.DataFrame(index=cells)
    if sheet is not None:
        required = [name for name in needed if name not in in_obs]
        listed = read_cell_sheet(
            sheet, cell=str(columns["cell"]), required=required, optional=wanted
        )
        found = in_order_of(cells, listed, sheet)
    origins = dict.fromkeys(found.columns, sheet or counts)
    found = found.join(in_obs[[name for name in in_obs if name not in found]])

    has_default = "embryo" in found and (found["embryo"] != "").any()
    named = {"embryo": ["embryo"] if has_default else []} | named
    for role in ("embryo", "time"):
        for name in named[role]:
            require_known(found[name].to_frame(role), role, origins.get(name, counts), column=name)
    return pd.DataFrame(
        {
            role: joined_names([found[name] for name in names]) if names else NOT_RECORDED
            for role, names in named.items()
        }
    )


def spelled_as(listed: str, present: Sequence[str]) -> str:
    """YAML reads an unquoted 8.50 or 06 as a number, which loses the data's spelling."""
    if listed not in present and times.NUMBER.fullmatch(listed):
        for time in present:
            if times.NUMBER.fullmatch(time) and float(time) == float(listed):
                return time
    return listed


def stage_of_times(present: Sequence[str], stages: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The stage of each time point that has cells, in order of time."""
    if alike := times.same_times(present):
        raise InputError(
            "The cells spell one time point in several ways: "
            f"{'; '.join(' and '.join(map(repr, names)) for names in alike[:5])}. Give each time "
            "point one name in the `columns.time` column, and different ones different names."
        )
    guess = times.guessed_order(present)
    if not stages:
        if len(present) > 1 and guess is None:
            raise InputError(
                f"The names of the time points do not tell their order: {some(present, limit=20)}. "
                "List them in order under `stages`."
            )
        return dict.fromkeys(guess or present, "")
    stage_of: dict[str, str] = {}
    for stage, listed in stages.items():
        for time in (spelled_as(time, present) for time in listed):
            if stage_of.setdefault(time, stage) != stage:
                raise InputError(
                    f"Config: time point {time!r} is in the stages {stage_of[time]!r} and "
                    f"{stage!r}. List it under one of them."
                )
    if unlisted := [time for time in present if time not in stage_of]:
        unused = [time for time in stage_of if time not in present]
        raise InputError(
            f"Config: `stages` puts these time points in no stage: {some(unlisted, limit=20)}. "
            + (f"It lists {some(unused)}, which no cell has. " if unused else "")
            + "List each under one, as in `stages: {early: [...], middle: [...], late: [...]}`. "
            f"The data has {json.dumps(list(guess or present)[:50], ensure_ascii=False)}."
        )
    stage_of = {time: stage for time, stage in stage_of.items() if time in present}
    if empty := [stage for stage in stages if stage not in stage_of.values()]:
        raise InputError(f"Config: no cell is in the stages {some(empty)}. Remove them.")
    return {time: stage_of[time] for time in times.in_order(list(stage_of))}


def cell_table(annotations: pd.DataFrame, stages: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """`stages` runs from first to last. If there are none, the stage is blank."""
    time = annotations["time"]
    stage_of = stage_of_times(list(time.unique()), stages)
    stage = time.map(stage_of)
    table = pd.DataFrame(
        {
            "cell": annotations.index,
            "embryo": annotations["embryo"],
            "time": time,
            "time_order": time.map({name: place for place, name in enumerate(stage_of)}),
            "hours": time.map({name: times.hours(name) for name in stage_of}).astype(np.float64),
            "stage": stage,
            "stage_order": stage.map({name: place for place, name in enumerate(stages)}),
        }
    )
    return table.join(annotations.drop(columns=["embryo", "time"])).reset_index(drop=True)


def describe_cells(
    cells: pd.Index,
    *,
    counts: Path,
    sheet: Path | None,
    cell_types: Sequence[Path],
    columns: Mapping[str, Any],
    stages: Mapping[str, Sequence[str]],
) -> pd.DataFrame:
    """`cell_types` are tables from `read_cell_types`, which replace `columns.cell_type`."""
    columns = {**columns, "cell_type": None} if cell_types else columns
    annotations = read_annotations(cells, columns, counts=counts, sheet=sheet)
    if cell_types:
        annotations["cell_type"] = types_of_cells(read_tables(cell_types), cells, counts=counts)
    return cell_table(annotations, stages)


def cell_notes(cells: pd.DataFrame) -> Iterator[str]:
    """What a user should check in `cell_table`'s result."""
    by_time = cells.sort_values("time_order")
    for stage, at_stage in by_time.groupby("stage", sort=False):
        embryos = f" of {at_stage['embryo'].nunique()} embryos" * has_embryos(cells)
        yield (
            f"Stage {stage or '(none)'}: {len(at_stage):,} cells{embryos}, "
            f"at {', '.join(at_stage['time'].unique())}."
        )
    order = list(by_time["time"].unique())
    if (guess := times.guessed_order(order)) and guess != order:
        yield (
            "The time points follow the order in `stages`, though the numbers in their names "
            f"suggest {', '.join(guess)}. If that is right, list them so."
        )
    if note := replicate_note(cells):
        yield note
    for role in cells.columns.intersection(["domain", "cell_type"]):
        if unknown := (cells[role] == "").sum():
            yield f"{unknown:,} of the {len(cells):,} cells have no {role}."
    yield from lookalike_notes(cells)
