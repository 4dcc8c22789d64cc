"""What is planted in simulated ascidians. The groupings resemble the real ones but are made up."""

from typing import NamedTuple, TypeAlias

# A cell type is the names of its blastomeres. A list is a clade, whose cells share markers too.
Clade: TypeAlias = str | list["Clade"]

CELL_TYPES: dict[int, Clade] = {
    4: "A3 B3",
    8: ["a4.2 b4.2", "A4.1", "B4.1"],
    16: [["a5.3 a5.4", "b5.3 b5.4"], ["A5.1 A5.2", "B5.1"], "B5.2"],
    32: [
        ["a6.5 a6.6 a6.7 a6.8", "b6.5 b6.6 b6.7 b6.8"],
        [["A6.1 A6.3", "B6.1"], ["A6.2 A6.4", "B6.2", "B6.4"]],
        "B6.3",
    ],
    64: [
        [
            ["a7.9 a7.10 a7.13", "a7.11 a7.12 a7.14 a7.15 a7.16"],
            ["b7.9 b7.10", "b7.11 b7.12 b7.13 b7.14 b7.15 b7.16"],
        ],
        [
            ["A7.1 A7.2 A7.5 B7.1 B7.2", "A7.6"],
            ["A7.3 A7.7", "A7.4 A7.8"],
            ["B7.3 B7.7", "B7.4 B7.8", "B7.5"],
        ],
        "B7.6",
    ],
}
# The share of the zygotic genes that are transcribed.
ZYGOTIC_SHARE = {4: 0.0, 8: 0.25, 16: 0.45, 32: 0.75, 64: 1.0}
# The variance of each hidden programme in a lone cell, summed over its genes' log expression.
PROGRAMME_VARIANCES = (8.0, 8.4, 6.0, 4.8, 3.84)


class Interaction(NamedTuple):
    """One term of J. Its strength is the partial correlation of the two programmes."""

    family: str  # embryo-wide, side-wide, sister, neighbour, midline or directed
    cells: tuple[str, ...]
    programmes: tuple[int, int]  # from 1
    strength: float


INTERACTIONS = {
    # Chosen so that 100 embryos can detect each term. Its first mode is close to instability.
    32: (
        Interaction("embryo-wide", (), (1, 1), 0.0315),
        Interaction("embryo-wide", (), (2, 2), 0.0168),
        Interaction("embryo-wide", (), (3, 4), 0.0107),
        Interaction("neighbour", (), (3, 5), -0.0738),
        Interaction("neighbour", (), (4, 5), -0.0757),
        Interaction("sister", (), (2, 3), -0.2884),
        Interaction("sister", (), (4, 5), -0.2603),
        Interaction("midline", ("B6.1",), (4, 5), 0.4986),
        Interaction("midline", ("B6.1",), (1, 4), 0.3308),
        Interaction("midline", ("B6.3",), (5, 5), 0.4661),
        Interaction("directed", ("B6.1", "B6.3"), (3, 5), 0.4692),
        Interaction("directed", ("B6.1", "B6.2"), (4, 1), -0.2951),
    ),
    64: (
        Interaction("embryo-wide", (), (1, 1), 0.0152),
        Interaction("embryo-wide", (), (2, 2), 0.01),
        Interaction("neighbour", (), (3, 3), 0.11),
        Interaction("neighbour", (), (2, 5), 0.06),
        Interaction("sister", (), (4, 4), 0.35),
        Interaction("midline", ("B7.6",), (2, 2), 0.45),
    ),
}


def clades(tree: Clade) -> list[list[str]]:
    """The blastomeres of the tree's root, and then of each clade and type below it."""
    if isinstance(tree, str):
        return [tree.split()]
    branches = [clades(branch) for branch in tree]
    everything = [name for branch in branches for name in branch[0]]
    return [everything, *(clade for branch in branches for clade in branch)]


def types_of(tree: Clade) -> list[list[str]]:
    if isinstance(tree, str):
        return [tree.split()]
    return [cell_type for branch in tree for cell_type in types_of(branch)]
