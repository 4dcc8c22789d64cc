"""Every stage's contacts, sisters and positions, checked against each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.geometry import read_areas, read_contacts, read_positions, read_sisters
from embryome.lineage.contact_areas import measured_contacts
from embryome.lineage.geometry import COLUMNS, check_contacts, relations, whole_embryo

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


def read_shape(
    *,
    contacts: Path | None,
    areas: Path | None,
    sisters: Path | None,
    positions: Path | None,
    contact_share: float,
    symmetric: bool,
    copies: int,
) -> dict[str, pd.DataFrame]:
    """By stage: the `relations` between cells, their `positions`, and their contacts' `shares`."""
    touching = split(read_contacts(contacts, symmetric=symmetric)) if contacts else {}
    shares = {}
    for stage, rows in (split(read_areas(areas, symmetric=symmetric)) if areas else {}).items():
        with blaming(areas):
            shares[stage] = measured_contacts(rows, stage=stage, contact_share=contact_share)
        touching[stage] = shares[stage][shares[stage].is_contact]

    pairs = split(read_sisters(sisters)) if sisters else {}
    places = split(read_positions(positions)) if positions else {}
    graphs, embryos = {}, {}
    for stage, rows in touching.items():
        with blaming(areas if stage in shares else contacts):
            check_contacts(rows, stage=stage, symmetric=symmetric)
        with blaming(sisters):
            graphs[stage] = relations(rows, pairs.get(stage))
        if stage in places:
            if unmatched := {*rows.cell_a, *rows.cell_b} ^ {*places[stage].blastomere}:
                raise InputError(
                    f"{positions}: at stage {stage}, {sorted(unmatched)} must have "
                    "both a position and a contact."
                )
            embryos[stage] = whole_embryo(places[stage], copies=copies)
    return {
        "relations": by_stage(graphs, COLUMNS),
        "positions": by_stage(embryos, POSITIONS),
        "shares": by_stage(shares, SHARES),
    }
