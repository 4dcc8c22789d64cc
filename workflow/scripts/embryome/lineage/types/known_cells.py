"""Puts the blastomeres and sides that the user knows in place of the clustering's guess."""

import logging

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.inputs.messages import some
from embryome.lineage.geometry import SIDES, natural_order

FEWEST_EMBRYOS = 3  # for a blastomere to be a type by itself
AGREEMENT_COLUMNS = ["blastomere", "cluster", "cells", "agreeing"]


def seat_blastomeres(cells: pd.DataFrame, sizes: pd.Series, stage: int) -> pd.DataFrame:
    """A row for each blastomere that a cluster has room for, named where most cells suggest."""
    named = cells[cells.blastomere != ""]
    names = sorted(set(named.blastomere), key=natural_order)
    seats = pd.DataFrame({"cluster": sizes.index.repeat(sizes), "blastomere": ""})
    if len(names) > len(seats):
        raise InputError(
            f"`columns.blastomere` names {len(names)} blastomeres at stage {stage}, which has room "
            f"for {len(seats)}: {some(names, limit=40)}. Give a mirror image the same name, and "
            "its side in `columns.side`."
        )
    if names:
        votes = pd.crosstab(named.blastomere, named.cluster)
        votes = votes.reindex(index=names, columns=seats.cluster, fill_value=0)
        rows, chosen = linear_sum_assignment(votes.to_numpy(), maximize=True)
        seats.loc[chosen, "blastomere"] = [names[row] for row in rows]
    return seats


def reseat_cells(cells: pd.DataFrame, seats: pd.DataFrame, markers: Floats, copies: int) -> list:
    """Each cell's cluster, once the known ones have their seats. The fewest others make way."""
    seats = pd.concat([seats.assign(side=side) for side in SIDES[:copies]])
    centres = pd.DataFrame(markers).groupby(cells.cluster.to_numpy()).mean()
    centres = centres.reindex(seats.cluster).fillna(0).to_numpy()
    distances = np.square(markers[:, None] - centres).sum(axis=2)

    def matches(column: str) -> np.ndarray:
        own = cells[column].to_numpy(str)[:, None]
        return (own == "") | (own == seats[column].to_numpy(str))

    costs = ~matches("cluster") + distances / (distances.max() * len(seats) + 1)
    costs = np.where(matches("blastomere") & (matches("side") | (copies == 1)), costs, np.inf)
    clusters = np.empty(len(cells), dtype=object)
    for embryo, own in cells.groupby("embryo").indices.items():
        try:
            clusters[own] = seats.cluster.to_numpy()[linear_sum_assignment(costs[own])[1]]
        except ValueError:
            raise InputError(
                f"Embryo {embryo!r} has no room for the blastomeres and sides of its cells. Check "
                "`columns.blastomere` and `columns.side`."
            ) from None
    return list(clusters)


def with_known_cells(
    cells: pd.DataFrame, sizes: pd.Series, markers: Floats, *, stage: int, copies: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells with a `cell_type`, and how often each blastomere's cells are in its `cluster`.

    `sizes` are the clusters' numbers of blastomeres, and `markers` is cells x the splits' genes.
    If every cell is named, each blastomere is a type. Otherwise the clusters stay the types.
    """
    named = cells[cells.blastomere != ""]
    if named.empty and (cells.side == "").all():
        return cells.assign(cell_type=cells.cluster), pd.DataFrame(columns=AGREEMENT_COLUMNS)
    seats = seat_blastomeres(cells, sizes, stage)
    types = reseat_cells(cells, seats, markers, copies)
    homes = seats[seats.blastomere != ""].set_index("blastomere").cluster
    agrees = (named.cluster == named.blastomere.map(homes)).groupby(named.blastomere)
    agreement = homes.to_frame().assign(cells=agrees.size(), agreeing=agrees.sum()).reset_index()
    if len(named):
        logging.getLogger(__name__).info(
            f"Stage {stage}: the blastomeres of {len(named)} of {len(cells)} cells are known. Of "
            f"{len(sizes)} clusters, {agreement.agreeing.sum()} of those cells are in their "
            f"blastomere's ({agreement.agreeing.sum() / len(named):.0%})."
        )
    is_complete = len(named) == len(cells) and len(homes) == len(seats)
    if is_complete and named.groupby("blastomere").embryo.nunique().min() >= FEWEST_EMBRYOS:
        return cells.assign(cell_type=cells.blastomere, provisional=False), agreement
    return cells.assign(cell_type=types), agreement
