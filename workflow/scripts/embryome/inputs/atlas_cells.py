"""The time point, stage, embryo, domain and type of each cell of an atlas."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.inputs import times
from embryome.inputs.cell_sheet import in_order_of, read_cell_sheet, read_obs, require_known
from embryome.inputs.h5ad import is_h5ad
from embryome.inputs.messages import some

ROLES = ("embryo", "time", "domain", "cell_type")


def read_annotations(
    cells: pd.Index, columns: Mapping[str, str | None], *, counts: Path, sheet: Path | None
) -> pd.DataFrame:
    """A column for each role that `columns` names. The sheet's columns go before the h5ad's."""
    named = {role: name for role in ROLES if (name := columns[role]) is not None}
    wanted = list(dict.fromkeys(named.values()))
    found = pd.DataFrame(index=cells)
    if sheet is not None:
        in_obs = read_obs(counts, required=[], optional=wanted) if is_h5ad(counts) else ()
        required = [name for name in wanted if name not in in_obs]
        listed = read_cell_sheet(
            sheet, cell=str(columns["cell"]), required=required, optional=wanted
        )
        found = in_order_of(cells, listed, sheet)
    origins = dict.fromkeys(found.columns, sheet or counts)
    if rest := [name for name in wanted if name not in found]:
        found = found.join(read_obs(counts, required=rest))
    annotations = pd.DataFrame({role: found[name] for role, name in named.items()})
    for role in ("embryo", "time"):
        require_known(annotations, role, origins.get(named[role], counts), column=named[role])
    return annotations


def spelled_as(listed: str, present: Sequence[str]) -> str:
    """YAML reads an unquoted 8.50 or 06 as a number, which loses the data's spelling."""
    if listed not in present and times.NUMBER.fullmatch(listed):
        for time in present:
            if times.NUMBER.fullmatch(time) and float(time) == float(listed):
                return time
    return listed


def stage_of_times(present: Sequence[str], stages: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The stage of each time point that has cells, in order of time."""
    if not stages:
        if len(present) > 1 and times.clock(present) is None:
            raise InputError(
                f"The names of the time points do not tell their order: {some(present, limit=20)}. "
                "List them in order under `stages`."
            )
        return dict.fromkeys(times.in_order(present), "")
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
            f"The data has {json.dumps(times.in_order(present)[:50], ensure_ascii=False)}."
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
