"""Every stage's contacts, sisters and positions, checked against each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.geometry import read_areas, read_contacts, read_positions, read_sisters
from embryome.lineage.contact_areas import contact_shares
from embryome.lineage.geometry import COLUMNS, check_contacts, relations, whole_embryo
from embryome.steps.job import Job
from embryome.tables import write_table

POSITIONS = ["blastomere", "side", "x", "y", "z", "radius", "approximate"]
SHARES = ["cell_a", "cell_b", "side", "share", "is_contact"]


@contextmanager
def blaming(path: Path | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def by_stage(tables: dict[int, pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    stages = [table.assign(stage=stage) for stage, table in sorted(tables.items())]
    return pd.concat(stages or [pd.DataFrame()]).reindex(columns=["stage", *columns])


def split(table: pd.DataFrame) -> dict[int, pd.DataFrame]:
    return {int(stage): rows for stage, rows in table.groupby("stage")}


def run(job: Job) -> None:
    symmetric = job.settings["symmetric"]
    contacts, shares, origin = {}, {}, {}
    if path := job.input.get("contacts"):
        contacts = split(read_contacts(path, symmetric=symmetric))
        origin = dict.fromkeys(contacts, path)
    if path := job.input.get("areas"):
        for stage, areas in split(read_areas(path, symmetric=symmetric)).items():
            with blaming(path):
                pairs = contact_shares(areas)
            touches = pairs.share >= job.settings["contact_share"]
            is_oblique = (pairs.side == "opposite") & (pairs.cell_a != pairs.cell_b)
            if lost := (touches & is_oblique).sum():
                job.tell(
                    f"Stage {stage}: left out {lost} contacts of unlike cells across the sides."
                )
            shares[stage] = pairs.assign(is_contact=touches & ~is_oblique)
            contacts[stage], origin[stage] = pairs[shares[stage].is_contact], path

    sisters = split(read_sisters(path)) if (path := job.input.get("sisters")) else {}
    positions = split(read_positions(path)) if (path := job.input.get("positions")) else {}
    graphs, embryos = {}, {}
    for stage, rows in contacts.items():
        with blaming(origin[stage]):
            check_contacts(rows, stage=stage, symmetric=symmetric)
        with blaming(job.input.get("sisters")):
            graphs[stage] = relations(rows, sisters.get(stage))
        if stage in positions:
            if unmatched := {*rows.cell_a, *rows.cell_b} ^ {*positions[stage].blastomere}:
                raise InputError(
                    f"{job.input['positions']}: at stage {stage}, {sorted(unmatched)} must have "
                    "both a position and a contact."
                )
            embryos[stage] = whole_embryo(positions[stage], copies=job.settings["copies"])

    write_table(by_stage(graphs, COLUMNS), job.output["relations"])
    write_table(by_stage(embryos, POSITIONS), job.output["positions"])
    write_table(by_stage(shares, SHARES), job.output["shares"])
