"""How far the number of cell types depends on the embryos at hand."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.lineage.types.tree import grow_tree, shared_genes
from embryome.lineage.variation.effect_sizes import EffectSize, estimates_table
from embryome.lineage.variation.jackknife import deal_folds
from embryome.streams import stream

PERMUTATIONS = 99  # a fold only widens the range, so its tests need not be settled


def type_count_range(
    expression: AnnData,
    observed: int,
    *,
    stage: int,
    sides: int,
    copies: int,
    cell_types: Mapping[str, Any],
    held_out: Mapping[str, Any],
    seed: int,
) -> pd.DataFrame:
    """The range of the number of types, when they are found again with each fold left out."""
    data, rng = shared_genes(expression), stream(seed, "lineage.type_counts", stage=stage)
    cell_types = {**cell_types, "permutations": min(cell_types["permutations"], PERMUTATIONS)}
    counts = []
    for kept in deal_folds(pd.factorize(data.obs["embryo"])[0], held_out["folds"], rng=rng):
        part = data[kept].copy()
        root = grow_tree(
            part, stage=stage, sides=sides, copies=copies, cell_types=cell_types, rng=rng
        )
        counts.append(len(root.types))
    ends = (min(observed, *counts), max(observed, *counts)) if counts else (np.nan, np.nan)
    return estimates_table({("cell types", "all"): EffectSize(observed, *ends)})
