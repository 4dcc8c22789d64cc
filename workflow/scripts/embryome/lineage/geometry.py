"""Which cells of an embryo touch, and which are sisters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.errors import InputError

# Conklin's scheme: the line, the generation, and the cell's number in it, as in `B6.1`.
CONKLIN_NAME = re.compile(r"([A-Za-z])(\d+)\.(\d+)")
COLUMNS = ["cell_a", "cell_b", "relation"]
SIDES = ("right", "left")


def natural_order(name: str) -> list[str | int]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", name)]


@dataclass(frozen=True)
class Geometry:
    """One side of an embryo. With two sides, the other is its mirror image."""

    blastomeres: tuple[str, ...]
    contacts: Ints  # pairs x 2, each pair once, the lower index first
    midline: Ints  # the cells that touch their mirror image; none with one side
    sisters: Ints  # pairs x 2
    sides: int

    @classmethod
    def from_table(cls, table: pd.DataFrame, *, sides: int) -> Self:
        """From rows of `cell_a`, `cell_b` and `relation` (contact, midline or sister)."""
        blastomeres = tuple(sorted({*table.cell_a, *table.cell_b}, key=natural_order))
        index = {name: position for position, name in enumerate(blastomeres)}

        def pairs(relation: str) -> Ints:
            rows = table.loc[table.relation == relation, ["cell_a", "cell_b"]].to_numpy()
            unique = {tuple(sorted((index[a], index[b]))) for a, b in rows}
            return np.array(sorted(unique), dtype=np.int64).reshape(-1, 2)

        midline = pairs("midline")[:, 0] if sides == 2 else np.empty(0, dtype=np.int64)
        return cls(blastomeres, pairs("contact"), midline, pairs("sister"), sides)


def conklin_sisters(blastomeres: Iterable[str]) -> list[tuple[str, str]]:
    """Cells 2k-1 and 2k of a line. Case is ignored, since A4.1 and a4.2 are sisters."""
    daughters = defaultdict(list)
    for name in sorted(blastomeres, key=natural_order):
        if match := CONKLIN_NAME.fullmatch(name):
            line, generation, number = match.groups()
            daughters[line.upper(), generation, (int(number) + 1) // 2].append(name)
    return [(names[0], names[1]) for names in daughters.values() if len(names) == 2]


def relations(contacts: pd.DataFrame, sisters: pd.DataFrame | None = None) -> pd.DataFrame:
    """One stage's contacts (`cell_a`, `cell_b`, `side`) and sisters, as rows for `Geometry`."""
    blastomeres = {*contacts.cell_a, *contacts.cell_b}
    if sisters is None:
        sisters = pd.DataFrame(conklin_sisters(blastomeres), columns=["cell_a", "cell_b"])
    if unknown := {*sisters.cell_a, *sisters.cell_b} - blastomeres:
        raise InputError(f"these sisters are not in the stage's contacts: {sorted(unknown)}")
    if (sisters.cell_a == sisters.cell_b).any():
        raise InputError("a cell is listed as its own sister")
    touching = contacts.assign(
        relation=contacts.side.map({"same": "contact", "opposite": "midline"})
    )
    return pd.concat(
        [touching[COLUMNS], sisters.assign(relation="sister")[COLUMNS]], ignore_index=True
    )


def check_contacts(contacts: pd.DataFrame, *, stage: int, symmetric: bool) -> None:
    """Refuses a stage's contacts unless they describe an embryo of that many cells."""
    for cell_a, cell_b, side in contacts[["cell_a", "cell_b", "side"]].itertuples(index=False):
        row = f"the contact of {cell_a} and {cell_b} at stage {stage}"
        if side not in ("same", "opposite"):
            raise InputError(f"{row} has side {side!r}. Write `same` or `opposite`.")
        if side == "same" and cell_a == cell_b:
            raise InputError(f"{row} joins a cell to itself. Its mirror image is `opposite`.")
        if side == "opposite" and not symmetric:
            raise InputError(f"{row} is `opposite`, but the dataset has `symmetric: false`.")
        if side == "opposite" and cell_a != cell_b:
            raise InputError(f"{row} is `opposite`, which only joins a cell to its mirror image.")
    names = sorted({*contacts.cell_a, *contacts.cell_b}, key=natural_order)
    if len(names) * (2 if symmetric else 1) != stage:
        expected = (
            f"one side has {stage // 2}. If every cell has its own name, set `symmetric: false`"
            if symmetric
            else f"the embryo has {stage}"
        )
        raise InputError(
            f"stage {stage} names {len(names)} cells ({', '.join(names)}), but {expected}."
        )


def require_blastomeres(
    names: Iterable[str], blastomeres: Sequence[str], stage: int | str, where: object
) -> None:
    if unknown := sorted(set(names) - set(blastomeres)):
        raise InputError(
            f"{where}: stage {stage} has no blastomere {unknown[0]!r}. Case matters. "
            f"Choose from: {', '.join(blastomeres)}."
        )


def geometries(contacts: pd.DataFrame, *, sides: int) -> dict[int, Geometry]:
    """Each stage of a contacts table, with the sisters that its names imply."""
    return {
        int(stage): Geometry.from_table(relations(rows), sides=sides)
        for stage, rows in contacts.groupby("stage")
    }


def whole_embryo(positions: pd.DataFrame, *, copies: int) -> pd.DataFrame:
    """One stage's cells in `Geometry`'s order, followed by their mirror images if it has two sides.

    A cell of unknown radius is drawn just large enough to reach its nearest neighbour.
    """
    side = positions.set_index("blastomere").loc[sorted(positions.blastomere, key=natural_order)]
    sides = [side.assign(side="right"), side.assign(side="left", x=-side.x)]
    cells = pd.concat(sides[:copies]).reset_index()
    centres = cells[["x", "y", "z"]].to_numpy()
    distances = np.linalg.norm(centres[:, None] - centres, axis=-1)
    reach = 0.7 * np.where(distances > 0, distances, np.inf).min(axis=1)
    return cells.assign(radius=cells.radius.where(cells.radius > 0, reach))


def at_stage(table: pd.DataFrame, stage: int) -> pd.DataFrame:
    """One stage's rows of the relations or positions. A stage of unknown shape has none."""
    return table[table.stage.astype(int) == stage].drop(columns="stage")
