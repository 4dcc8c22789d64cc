"""A stage's sparse model."""

from pathlib import Path

import numpy as np

from embryome.lineage.modes.sparse import SparseModel
from embryome.maxent.terms import Layout

ARRAYS = ("ties", "parameters", "term_ranks")


def write_model(fitted: SparseModel, path: Path) -> None:
    np.savez_compressed(path, **{name: getattr(fitted, name) for name in (*ARRAYS, "groups_kept")})


def read_model(path: Path, layout: Layout) -> SparseModel:
    with np.load(path) as saved:
        arrays = {name: saved[name] for name in ARRAYS}
        return SparseModel(layout, **arrays, groups_kept=int(saved["groups_kept"]))
