"""A planted interaction model.

J is written out from its definition, apart from the code that fits it, so that a fault there
cannot cancel against the same fault here.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq

from embryome.arrays import Floats
from embryome.lineage.geometry import Geometry
from embryome.simulate.ascidian import Interaction


def joined_cells(term: Interaction, geometry: Geometry) -> Floats:
    """Over both sides of the embryo. Only a directed term's matrix is not symmetric."""
    same, across = np.zeros((2, len(geometry.blastomeres), len(geometry.blastomeres)))
    cells = tuple(geometry.blastomeres.index(name) for name in term.cells)
    if term.family == "embryo-wide":
        same, across = 1 - np.eye(len(same)), across + 1
    elif term.family == "side-wide":
        same = 1 - np.eye(len(same))
    elif term.family == "midline":
        across[cells * 2] = 1
    elif term.family == "directed":
        same[cells] = 1
    else:
        same[tuple({"sister": geometry.sisters, "neighbour": geometry.contacts}[term.family].T)] = 1
        same += same.T
        across[geometry.midline, geometry.midline] = term.family == "neighbour"
    return np.block([[same, across], [across, same]])


def precision(terms: Sequence[Interaction], geometry: Geometry, variances: Floats) -> Floats:
    """J over (side, blastomere, programme), for the programmes' variances in a lone cell."""
    partial = np.zeros([2 * len(geometry.blastomeres) * len(variances)] * 2)
    for term in terms:
        programmes = np.zeros((len(variances), len(variances)))
        programmes[term.programmes[0] - 1, term.programmes[1] - 1] = 1
        entries = np.kron(joined_cells(term, geometry), programmes)
        partial += term.strength * np.maximum(entries, entries.T)
    spread = np.tile(np.sqrt(variances), 2 * len(geometry.blastomeres))
    return (np.eye(len(partial)) - partial) / np.outer(spread, spread)


def opposed_share(terms: Sequence[Interaction], geometry: Geometry, variances: Floats) -> float:
    """The share of the variance in the strongest left-right mode, or 1 if J is unstable."""
    coupling = precision(terms, geometry, variances)
    same, across = np.split(coupling[: len(coupling) // 2], 2, axis=1)
    alike, opposed = np.linalg.eigvalsh([same + across, same - across])
    if min(alike[0], opposed[0]) <= 0:
        return 1.0
    return float(1 / opposed[0] / (1 / alike + 1 / opposed).sum())


def with_left_right(
    terms: Sequence[Interaction], geometry: Geometry, variances: Floats, *, share: float, by: str
) -> list[Interaction]:
    """The first programme gives up its terms for a left-right mode with this share.

    By `side`, the cells of a side move together and against the other side. By `contacts`,
    neighbours move together, except across the midline, where each cell opposes its mirror image.
    """
    pattern: list[tuple[str, tuple[str, ...], float]]
    pattern = [("side-wide", (), 2.0), ("embryo-wide", (), -1.0)]
    if by == "contacts":
        pattern = [("neighbour", (), 1.0)]
        pattern += [("midline", (geometry.blastomeres[cell],), -2.0) for cell in geometry.midline]
    others = [term for term in terms if 1 not in term.programmes]

    def planted(strength: float) -> list[Interaction]:
        own = [Interaction(name, cells, (1, 1), strength * sign) for name, cells, sign in pattern]
        return others + own

    def excess(strength: float) -> float:
        return opposed_share(planted(strength), geometry, variances) - share

    return planted(brentq(excess, 0, 1) if excess(0) < 0 else 0)
