"""The sparse model, as its step saved it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from embryome.arrays import Floats, Ints
from embryome.maxent.model import Model
from embryome.maxent.terms import Layout, candidate_terms


@dataclass(frozen=True)
class SparseModel:
    model: Model
    parameters: Floats
    independent: Floats  # the same model's parameters when it may have no interaction
    members: list[Ints]  # the candidate terms behind each interaction, best first
    term_ranks: Ints  # the rank of each candidate term's group
    groups_kept: int  # the groups ranked after these were zero in every fit


def read_model(path: Path, layout: Layout) -> SparseModel:
    with np.load(path) as saved:
        ties = saved["ties"]
        return SparseModel(
            Model.with_terms(layout, candidate_terms(layout)).tied(sparse.csr_array(ties)),
            saved["parameters"],
            np.append(saved["independent"], np.zeros(len(ties))),
            [np.flatnonzero(row) for row in ties],
            saved["term_ranks"],
            int(saved["groups_kept"]),
        )
