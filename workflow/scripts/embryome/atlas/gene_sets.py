"""Matches a library of gene sets to an atlas's genes, and tests gene lists against it."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from embryome.arrays import Bools, Ints
from embryome.atlas.discoveries import false_discovery_rates
from embryome.inputs.gene_names import gene_finder

Libraries = Mapping[str, Mapping[str, Sequence[str]]]  # each library's terms, and their genes


def match_sets(
    library: Mapping[str, Iterable[str]], genes: Sequence[str], *, among: Iterable[str] = ()
) -> dict[str, Ints]:
    """Each set as positions in `genes`, which may have been chosen `among` more."""
    find = gene_finder(genes, among=among)
    return {
        term: np.unique(np.array([at for name in names for at in find(name)], int))
        for term, names in library.items()
    }


def of_testable_size(
    sets: Mapping[str, Ints], *, n_genes: int, min_size: int, max_size: int
) -> dict[str, Ints]:
    largest = min(max_size, n_genes - 1)
    return {term: members for term, members in sets.items() if min_size <= len(members) <= largest}


def count_matched(sets: Mapping[str, Ints]) -> int:
    """The number of genes that are in any set."""
    return len(np.unique(np.concatenate([np.empty(0, int), *sets.values()])))


def over_representation(
    chosen: Bools, sets: Mapping[str, Ints], *, genes: Sequence[str]
) -> pd.DataFrame:
    """One-sided hypergeometric tests of the chosen genes against all of `genes`, best first."""
    hits = [members[chosen[members]] for members in sets.values()]
    sizes = np.array([len(members) for members in sets.values()], int)
    overlaps = np.array([len(found) for found in hits], int)
    p = stats.hypergeom.sf(overlaps - 1, len(chosen), sizes, chosen.sum()).clip(0, 1)
    table = pd.DataFrame(
        {
            "term": list(sets),
            "size": sizes,
            "overlap": overlaps,
            "expected": sizes * chosen.mean(),
            "p": p,
            "fdr": false_discovery_rates(p),
            "genes": [";".join(genes[at] for at in found) for found in hits],
        }
    )
    return table.sort_values(["p", "term"], ignore_index=True)
