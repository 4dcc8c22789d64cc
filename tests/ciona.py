"""The 16-cell Ciona half embryos of Ilsley et al. 2020, and their true types for scoring."""

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from planted_types import type_cells, typing_settings


def read_counts(shared):
    """Cells x genes, without the spike-ins and the genes that have no read."""
    counts = pd.read_csv(shared / "data/ciona16/counts.csv", index_col=0).T
    return counts.loc[:, ~counts.columns.str.startswith("ERCC") & counts.any()]


def read_truth(shared):
    cells = pd.read_csv(shared / "data/ciona16/blastomeres.csv", index_col="SampleName")
    return cells.assign(expected=[name if name[0] == "B" else name[0] for name in cells.CellType])


def score_scrambled(shared, seed):
    """The adjusted Rand index. The clustering gets bare numbers, in a random order."""
    rng = np.random.default_rng(seed)
    counts = read_counts(shared).sample(frac=1, random_state=rng)
    counts = counts.sample(frac=1, random_state=rng, axis=1)
    truth = read_truth(shared).loc[counts.index]
    settings = typing_settings()
    root = type_cells(
        counts.to_numpy(), truth.Embryo, places=8, copies=1, settings=settings, seed=seed
    )
    return adjusted_rand_score(truth.expected, root.labels)
