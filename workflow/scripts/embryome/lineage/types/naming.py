"""Places cell types on blastomeres by markers and sizes, and leaves open what they cannot tell."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from embryome.arrays import Bools, Floats, Ints
from embryome.inputs.gene_names import gene_finder

LEAST_FOLD = 2.0
LEAST_SPREADS = 2.0
# A placement costs 1 for each blastomere in a type that is wholly wrong about one marker.
MARGIN = 0.8  # any placement this close to the best one is still possible
CONTRADICTION = 0.7
FORBIDDEN = 1e6


@dataclass(frozen=True)
class Placement:
    possible: Bools  # blastomeres x types
    contradictions: Bools  # types x markers, in the best placement

    @property
    def types(self) -> Ints:
        """Each blastomere's type, or -1 where more than one is possible."""
        return np.where(self.possible.sum(axis=1) == 1, self.possible.argmax(axis=1), -1)


def find_gene(names: Sequence[str], genes: Sequence[str]) -> int | None:
    """The first of these names that is a gene. Case and a prefix such as `KH2012:` may differ."""
    whole, plain = gene_finder(genes), gene_finder(gene.rpartition(":")[2] for gene in genes)
    for name in filter(None, names):
        found = whole(name) if name in genes else plain(name) or whole(name)
        if len(found) == 1:
            return found[0]
    return None


def find_marker(names: Sequence[str], genes: pd.DataFrame) -> int | None:
    """Among the names in the counts, and then among those that a table gave the genes."""
    lists = (list(genes.get("gene_id", [])), list(genes.index))
    return next((at for known in lists if (at := find_gene(names, known)) is not None), None)


def marker_levels(means: Floats, spreads: Floats) -> Floats:
    """Types x markers, from 0 in the lowest type to 1 in the highest.

    A marker that hardly differs between types, or no more than within them, is NaN.
    """
    ranges = np.ptp(means, axis=0)
    is_telling = ranges >= np.maximum(math.log(LEAST_FOLD), LEAST_SPREADS * spreads)
    return (means - means.min(axis=0)) / np.where(is_telling, ranges, np.nan)


def place_types(
    is_high: Bools, levels: Floats, sizes: Ints, *, fixed: Mapping[int, int] | None = None
) -> Placement:
    """`is_high` is blastomeres x markers, `levels` types x markers, and `sizes` in blastomeres.

    `fixed` gives some blastomeres' types, and overrules the markers.
    """
    if sizes.sum() != len(is_high):
        raise ValueError(f"the types hold {sizes.sum()} blastomeres, not {len(is_high)}")
    fixed = fixed or {}
    slots = np.repeat(np.arange(len(sizes)), sizes)
    costs = np.nansum(np.abs(is_high[:, None] - levels), axis=2)

    def best(pinned: Mapping[int, int]) -> tuple[float, Ints]:
        matrix = costs[:, slots]
        for blastomere, cell_type in pinned.items():
            matrix[blastomere, slots != cell_type] = FORBIDDEN
        rows, columns = linear_sum_assignment(matrix)
        return matrix[rows, columns].sum(), slots[columns]

    least, types = best(fixed)
    members = types == np.arange(len(sizes))[:, None]
    expected = (members.astype(float) @ is_high) / sizes[:, None]
    contradictions = np.isin(expected, (0, 1)) & (np.abs(expected - levels) > CONTRADICTION)
    possible = np.zeros(costs.shape, bool)
    for blastomere, cell_type in np.ndindex(*costs.shape):
        if blastomere in fixed:
            possible[blastomere, cell_type] = fixed[blastomere] == cell_type
        else:
            # Markers that contradict the best placement cannot be trusted to rule a type out.
            margin = FORBIDDEN / 2 if contradictions[types[blastomere]].any() else MARGIN
            cost, _ = best({**fixed, blastomere: cell_type})
            possible[blastomere, cell_type] = cost < least + margin
    return Placement(possible, contradictions)
