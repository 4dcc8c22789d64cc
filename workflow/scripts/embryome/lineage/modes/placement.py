"""Sets a stage's cell types on its geometry, as the cells of a maximum-entropy model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.lineage.geometry import SIDES, Geometry
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.arrangements import Embryos
from embryome.maxent.covariances import Cells
from embryome.maxent.terms import Layout, Term, adjacency, whole_matrix

AXES = {"left-right": "x", "animal-vegetal": "z", "anterior-posterior": "y"}


@dataclass(frozen=True)
class NamedLayout:
    layout: Layout
    cell_names: Sequence[str]  # of one side
    type_names: Sequence[str]

    def whole_embryo(self) -> pd.DataFrame:
        """Every cell, in the order of J."""
        types = [self.type_names[cell_type] for cell_type in self.layout.types]
        side = pd.DataFrame({"blastomere": self.cell_names, "cell_type": types})
        sides = [side.assign(side=name) for name in SIDES[: self.layout.copies]]
        return pd.concat(sides, ignore_index=True)

    def profiles(self, positions: pd.DataFrame, *, sides: int) -> dict[str, Floats]:
        """What a mode is compared with: all cells alike, and a gradient along each known axis."""
        cells = self.whole_embryo()
        known: dict[str, Floats] = {"uniform": np.ones(len(cells))}
        if len(positions):
            placed = cells.merge(positions, on=["blastomere", "side"], how="left")
            for axis, column in AXES.items():
                along = placed[column].to_numpy(float)
                if np.ptp(along) > 0 and (sides == 2 or column != "x"):
                    known[axis] = along - along.mean()
        return known

    def embryos(self, zygotic: NamedExpression) -> Embryos:
        """A cell may have any place of its type, unless its blastomere or its side is known."""
        places, expression = self.whole_embryo(), zygotic.expression
        types = np.tile(self.layout.types, self.layout.copies)
        allowed = expression.cells.types[:, None] == types
        for known, column in zip(zygotic.known.T, ("blastomere", "side"), strict=True):
            names = places[column].to_numpy(str)
            if self.layout.copies == 2 or column != "side":
                allowed &= ~np.isin(known, names)[:, None] | (known[:, None] == names)
        return Embryos(expression.scores, expression.cells, types, allowed)

    def edge_table(self, groups: Sequence[Sequence[Term]]) -> pd.DataFrame:
        """The pairs of cells that each group of terms joins. One is `certain` if it has no twin."""
        ends, rows = self.whole_embryo()[["blastomere", "side"]].to_numpy(), []
        for rank, terms in enumerate(groups, 1):
            places = dict.fromkeys((term.family, term.cells) for term in terms)
            for family, own in places:
                whole = whole_matrix(adjacency(self.layout, family, own))
                for a, b in np.argwhere(np.triu(whole + whole.T)):
                    rows.append((rank, family, *ends[a], *ends[b], len(places) == 1))
        columns = ["rank", "family", "cell_a", "side_a", "cell_b", "side_b", "certain"]
        return pd.DataFrame(rows, columns=columns)


def unplaced_layout(cells: Cells, type_names: Sequence[str], n_pcs: int) -> NamedLayout:
    """With no positions: as many cells of each type as any embryo has, and no contacts."""
    types = np.repeat(np.arange(cells.n_types), cells.counts.max(axis=0).astype(int))
    names = [f"cell {number + 1}" for number in range(len(types))]
    return NamedLayout(Layout(types, n_pcs), names, type_names)


def placed_layout(
    cells: Cells,
    type_names: Sequence[str],
    n_pcs: int,
    geometry: Geometry,
    placement: Mapping[str, str],
) -> NamedLayout:
    """`placement` gives each blastomere's cell type."""
    if set(placement) != set(geometry.blastomeres) or set(placement.values()) != set(type_names):
        raise InputError(
            f"the placement must give one of the types {', '.join(type_names)} to each of "
            f"{', '.join(geometry.blastomeres)}, and use every type. Check `type_names`."
        )
    types = np.array([list(type_names).index(placement[name]) for name in geometry.blastomeres])
    layout = Layout(
        types, n_pcs, geometry.sides, geometry.contacts, geometry.sisters, geometry.midline
    )
    for name, found, places in zip(type_names, cells.counts.max(axis=0), layout.sizes, strict=True):
        if found > places:
            raise InputError(
                f"an embryo has {found:.0f} cells of type {name}, which is placed on only "
                f"{places}. Check `type_names` and `sides`."
            )
    return NamedLayout(layout, geometry.blastomeres, type_names)


def stage_layout(
    zygotic: NamedExpression,
    relations: pd.DataFrame | None,
    placement: pd.DataFrame | None,
    *,
    copies: int,
) -> NamedLayout:
    """From a stage's contacts and each blastomere's type, or from neither."""
    sample = zygotic.expression.cells, zygotic.type_names, len(zygotic.expression.components)
    if relations is None or placement is None:
        return unplaced_layout(*sample)
    types = dict(zip(placement.blastomere, placement.cell_type, strict=True))
    return placed_layout(*sample, Geometry.from_table(relations, sides=copies), types)
