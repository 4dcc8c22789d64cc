"""The contact graph, from the measured areas between cells."""

import logging

import numpy as np
import pandas as pd

from embryome.errors import InputError

MEASUREMENT = ["embryo", "timepoint", "blastomere", "side"]


def contact_shares(areas: pd.DataFrame) -> pd.DataFrame:
    """For each pair of one stage's cells, the larger mean share of a surface that they take.

    `areas` has a row for each cell and neighbour: `embryo`, `timepoint`, `blastomere`, `side`,
    `neighbour`, `neighbour_side` and `area`. A neighbour that is no blastomere, such as the
    exterior, adds only to the cell's surface. Embryos weigh the same however long they were
    filmed, and a contact that is absent from a measurement counts as zero.
    """
    is_cell = areas.neighbour.isin(areas.blastomere)
    if is_cell.all():
        raise InputError(
            "no row gives a cell's outer surface, so the shares of its surface are unknown. "
            "Add rows whose neighbour is `exterior`."
        )
    measured = areas[MEASUREMENT].drop_duplicates()
    repeats = measured.groupby(["embryo", "blastomere"]).size().rename("repeats")
    embryos = measured.groupby("blastomere").embryo.nunique()
    surface = areas.groupby(MEASUREMENT).area.transform("sum")
    weight = areas.join(repeats, on=["embryo", "blastomere"]).repeats * areas.blastomere.map(
        embryos
    )
    rows = pd.DataFrame(
        {
            "cell": areas.blastomere,
            "neighbour": areas.neighbour,
            "side": np.where(areas.side == areas.neighbour_side, "same", "opposite"),
            "share": areas.area / surface / weight,
        }
    )[is_cell]
    shares = rows.groupby(["cell", "neighbour", "side"], as_index=False).share.sum()
    shares[["cell_a", "cell_b"]] = np.sort(shares[["cell", "neighbour"]].to_numpy(object), axis=1)
    return shares.groupby(["cell_a", "cell_b", "side"], as_index=False).share.max()


def measured_contacts(areas: pd.DataFrame, *, stage: int, contact_share: float) -> pd.DataFrame:
    """`contact_shares`, with `is_contact`. Across the sides, only mirror images may touch."""
    pairs = contact_shares(areas)
    touches = pairs.share >= contact_share
    is_oblique = (pairs.side == "opposite") & (pairs.cell_a != pairs.cell_b)
    if lost := (touches & is_oblique).sum():
        logging.getLogger(__name__).info(
            f"Stage {stage}: left out {lost} contacts of unlike cells across the sides."
        )
    return pairs.assign(is_contact=touches & ~is_oblique)
