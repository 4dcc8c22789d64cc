"""A planted interaction model.

J is written out from its definition, apart from the code that fits it, so that a fault there
cannot cancel against the same fault here.
"""

from collections.abc import Sequence

import numpy as np

from embryome.arrays import Floats
from embryome.lineage.geometry import Geometry
from embryome.simulate.ascidian import Interaction


def joined_cells(term: Interaction, geometry: Geometry) -> Floats:
    """Over both sides of the embryo. Only a directed term's matrix is not symmetric."""
    same, across = np.zeros((2, len(geometry.blastomeres), len(geometry.blastomeres)))
    cells = tuple(geometry.blastomeres.index(name) for name in term.cells)
    if term.family == "embryo-wide":
        same, across = 1 - np.eye(len(same)), across + 1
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
