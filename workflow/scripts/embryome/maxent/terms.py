"""The cells of a model, and the interactions that it may have."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from embryome.arrays import Floats, Ints

EMBRYO_WIDE, SISTER, NEIGHBOUR = "embryo-wide", "sister", "neighbour"
MIDLINE, DIRECTED, WITHIN = "midline", "directed", "within"
SIDE_WIDE = "side-wide"  # all the cells of one side, which covariances between types cannot see


def no_pairs() -> Ints:
    return np.empty((0, 2), dtype=np.int64)


@dataclass(frozen=True)
class Layout:
    """One side of an embryo. With `copies=2`, a mirror image of it is the other side."""

    types: Ints  # of each cell, numbered from zero with no gaps
    n_pcs: int
    copies: int = 1
    contacts: Ints = field(default_factory=no_pairs)  # pairs of cells on one side
    sisters: Ints = field(default_factory=no_pairs)
    midline: Ints = field(default_factory=lambda: no_pairs()[:, 0])  # touch their mirror image

    def __post_init__(self) -> None:
        if self.copies not in (1, 2):
            raise ValueError(f"an embryo has one or two copies of each cell, not {self.copies}")
        if self.copies == 1 and len(self.midline):
            raise ValueError("only an embryo with a mirror image has a midline")
        if not self.sizes.all():
            raise ValueError("every type needs a cell")

    @cached_property
    def sizes(self) -> Ints:
        """The cells of each type in the whole embryo."""
        return self.copies * np.bincount(self.types)

    @property
    def n_cells(self) -> int:
        return len(self.types)

    @property
    def n_types(self) -> int:
        return len(self.sizes)


class Term(NamedTuple):
    """One number in J. A directed term joins `pcs[0]` of `cells[0]` to `pcs[1]` of `cells[1]`.

    The other families are symmetric in the two PCs. A `within` term's `cells` holds its type.
    """

    family: str
    cells: tuple[int, ...]
    pcs: tuple[int, int]


def adjacency(layout: Layout, family: str, cells: tuple[int, ...] = ()) -> Floats:
    """Which cells a family joins: on the same side and, if there is one, across to the other."""
    same, across = joined = np.zeros((2, layout.n_cells, layout.n_cells))
    if family == EMBRYO_WIDE:
        joined[:] = 1
        np.fill_diagonal(same, 0)
    elif family == SIDE_WIDE:
        same[:] = 1 - np.eye(len(same))
    elif family in (SISTER, NEIGHBOUR):
        first, second = (layout.sisters if family == SISTER else layout.contacts).T
        same[first, second] = same[second, first] = 1
        if family == NEIGHBOUR:
            across[layout.midline, layout.midline] = 1
    elif family == MIDLINE:
        across[cells[0], cells[0]] = 1
    elif family == DIRECTED:
        same[cells] = 1
    elif family == WITHIN:
        np.fill_diagonal(same, layout.types == cells[0])
    else:
        raise ValueError(f"no family of terms is called {family!r}")
    return joined[: layout.copies]


def whole_matrix(joined: Floats) -> Floats:
    """An `adjacency`, over all the cells of the embryo."""
    return joined[0] if len(joined) == 1 else np.block([[*joined], [*joined[::-1]]])


def family_terms(family: str, n_pcs: int, cells: Iterable[int] = ()) -> list[Term]:
    """A term for each pair of PCs that the family can tell apart."""
    cells = tuple(map(int, cells))
    pairs = itertools.product(range(n_pcs), repeat=2)
    return [Term(family, cells, (i, j)) for i, j in pairs if family == DIRECTED or i <= j]


def within_terms(layout: Layout) -> list[Term]:
    """The couplings within a cell of each type, which every model has."""
    types = range(layout.n_types)
    return [term for own in types for term in family_terms(WITHIN, layout.n_pcs, (own,))]


def general_families(layout: Layout) -> list[str]:
    """Those of the embryo-wide, sister and neighbour families that join any cells."""
    return [name for name in (EMBRYO_WIDE, SISTER, NEIGHBOUR) if adjacency(layout, name).any()]


def candidate_terms(layout: Layout) -> list[Term]:
    """The general families, and a block of terms for each single contact."""
    families: list[tuple[str, Iterable[int]]] = [(name, ()) for name in general_families(layout)]
    families += [(MIDLINE, (cell,)) for cell in layout.midline]
    families += [(DIRECTED, pair) for pair in layout.contacts]
    return [term for name, cells in families for term in family_terms(name, layout.n_pcs, cells)]


def name_terms(terms: Sequence[Term], cell_names: Sequence[str], types: Ints) -> str:
    """One name for a term or for several twins, which never singles out one of them.

    For example `B6.1 left-right, PC1-PC2`, or `A6.1/A6.3 PC4 with B6.1 PC2`.
    """
    alike: dict[tuple[str, tuple[int, int], tuple[int, ...]], list[tuple[int, ...]]]
    alike = defaultdict(list)
    for family, cells, pcs in terms:
        if family == DIRECTED and (types[cells[0]], pcs[0]) > (types[cells[1]], pcs[1]):
            cells, pcs = cells[::-1], (pcs[1], pcs[0])
        alike[family, pcs, tuple(types[list(cells)])].append(cells)
    names = []
    for (family, (i, j), _), members in alike.items():
        ends = [
            "/".join(cell_names[c] for c in sorted(set(end))) for end in zip(*members, strict=True)
        ]
        if family == DIRECTED:
            names.append(f"{ends[0]} PC{i + 1} with {ends[1]} PC{j + 1}")
        else:
            who = f"{ends[0]} left-right" if family == MIDLINE else family
            names.append(f"{who}, PC{i + 1}-PC{j + 1}")
    return " or ".join(names)
