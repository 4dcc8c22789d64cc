"""What the tests and the sparse search would find in new embryos, if a model were true.

The embryos are simulated in the PCs, with their types known and with no staging time, so this is
the best that a number of embryos can do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import Cells, average, measure
from embryome.maxent.model import Model, join_halves
from embryome.maxent.resampling import resample_embryos
from embryome.maxent.residuals import Removal, subtract_means
from embryome.maxent.search import rank_groups
from embryome.maxent.selection import penalty_grid
from embryome.maxent.shuffles import calibrated_tests, shuffle_tests
from embryome.maxent.twins import find_twins
from embryome.streams import stream

# A term is recalled if it ranks within this many times the number of true terms.
LENIENCE = 2
SEARCH_KEYS = ("penalties", "terms_at_weakest", "twin_cosine")


@dataclass(frozen=True)
class Truth:
    model: Model
    parameters: Floats
    members: Sequence[Ints]  # the candidate terms behind each interaction
    missing: float = 0.0  # the chance that a cell is lost
    source: str = "given"  # or fitted
    caveat: str = ""

    @cached_property
    def root(self) -> Floats:
        return np.linalg.cholesky(join_halves(self.model.inverses(self.parameters)))

    def without_interactions(self) -> Self:
        """Each type keeps its covariance within a cell, and the same terms are looked for."""
        parameters = self.model.independent(self.model.covariances(self.parameters))
        return replace(self, parameters=parameters)

    def sample(self, n_embryos: int, rng: np.random.Generator) -> tuple[Floats, Cells]:
        layout = self.model.layout
        types = np.tile(layout.types, layout.copies)
        draws = rng.standard_normal((n_embryos, len(self.root))) @ self.root.T
        embryos, places = np.nonzero(rng.random((n_embryos, len(types))) >= self.missing)
        scores = draws.reshape(n_embryos, len(types), layout.n_pcs)[embryos, places]
        embryos = np.unique(embryos, return_inverse=True)[1]
        return scores, Cells(types[places], embryos, layout.n_types)


def remove_types(values: Floats, cells: Cells) -> Removal:
    return Removal(subtract_means(values, cells.types), 1 / cells.counts.sum(axis=0)[cells.types])


def p_values(
    scores: Floats, cells: Cells, *, shuffles: int, replicates: int, rng: np.random.Generator
) -> dict[tuple[str, str], float]:
    """By reference and test."""
    data = scores, cells, remove_types, np.eye(scores.shape[1])
    results = {
        "shuffled": shuffle_tests(*data, shuffles=shuffles, rng=rng),
        "calibrated": calibrated_tests(*data, replicates=replicates, rng=rng),
    }
    return {(name, test): d.p for name, tests in results.items() for test, d in tests.items()}


def recall(
    truth: Truth,
    n_embryos: int,
    *,
    draws: int,
    penalties: int,
    terms_at_weakest: int,
    twin_cosine: float,
    rng: np.random.Generator,
) -> float:
    """The share of the true terms, or their twins, that one search ranks high."""
    scores, cells = truth.sample(n_embryos, rng)
    resamples = (resample_embryos(cells, rng) for _ in range(draws))
    drawn = np.array([measure(subtract_means(scores[r], c.types), c) for r, c in resamples])
    layout, target = truth.model.layout, average(drawn)
    model = Model.with_candidates(layout)
    grid = penalty_grid(model, target, count=penalties, most_terms=terms_at_weakest)
    twins = find_twins(model, target, cosine=twin_cosine)
    top = rank_groups(model, drawn, grid, twins).order[: LENIENCE * len(truth.members)]
    found = [np.isin(twins.groups[members], top).any() for members in truth.members]
    return float(np.mean(found))


def power_tables(
    truth: Truth,
    cells: Cells,
    *,
    stage: int,
    embryos: int,
    power: Mapping[str, Any],
    shuffles: Mapping[str, Any],
    sparse: Mapping[str, Any],
    seed: int,
) -> dict[str, pd.DataFrame]:
    """How often the `tests` reject, and the searches' `recalls`, in datasets of so many embryos.

    They lose cells as often as the stage's own embryos, which `cells` describes.
    """
    kept = len(cells.types) / cells.n_embryos / truth.model.layout.sizes.sum()
    truth = replace(truth, missing=1 - kept)
    testing, searching = stream(seed, "lineage.power", stage=stage, embryos=embryos).spawn(2)
    search = {key: sparse[key] for key in SEARCH_KEYS} | {"draws": power["draws"]}
    sizes = {"shuffles": shuffles["count"], "replicates": shuffles["replicates"]}
    rows, recalls = [], []
    for name, model in {"model": truth, "no interactions": truth.without_interactions()}.items():
        for rng in testing.spawn(power["datasets"]):
            tests = p_values(*model.sample(embryos, rng), **sizes, rng=rng)
            rows += [(name, *test, p <= shuffles["alpha"]) for test, p in tests.items()]
        for rng in searching.spawn(power["searches"] if truth.members else 0):
            recalls.append((name, recall(model, embryos, **search, rng=rng)))
    keys = ["truth", "reference", "test"]
    outcomes = pd.DataFrame(rows, columns=[*keys, "rejects"]).groupby(keys, as_index=False).rejects
    rejections = outcomes.agg(rejected="sum", datasets="size")
    return {
        "tests": rejections.assign(
            embryos=embryos,
            alpha=shuffles["alpha"],
            source=truth.source,
            terms=len(truth.members),
            caveat=truth.caveat,
        ),
        "recalls": pd.DataFrame(recalls, columns=["truth", "recall"]).assign(embryos=embryos),
    }
