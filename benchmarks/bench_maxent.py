"""The maximum-entropy loss and gradient, and the sparse search, at 32 cells and 5 PCs."""

from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from embryome.lineage.geometry import geometries
from embryome.maxent.covariances import Cells, average, measure
from embryome.maxent.model import Model
from embryome.maxent.selection import penalty_grid, penalty_path
from embryome.maxent.terms import Layout, candidate_terms
from embryome.simulate import ascidian
from embryome.simulate.embryos import draw_programmes
from harness import Comparison, report

CONTACTS = Path(__file__).parents[1] / "resources" / "ascidian_contacts.tsv"
STAGE, EMBRYOS, CALLS, DRAWS = 32, 14, 1000, 3
JULIA_SECONDS = 7.5e-3  # the authors' code, on one core
SEARCH_SECONDS_PER_DRAW = 3 * 60 * 2 / 100  # 100 draws in three minutes on two cores


def problem(rng: np.random.Generator) -> tuple[Model, np.ndarray]:
    """Every candidate term, and bootstrap draws from embryos of the planted model."""
    shape = geometries(pd.read_csv(CONTACTS, sep="\t"), sides=2)[STAGE]
    groups = ascidian.types_of(ascidian.CELL_TYPES[STAGE])
    type_of = {name: number for number, names in enumerate(groups) for name in names}
    types, variances = (
        np.array([type_of[n] for n in shape.blastomeres]),
        np.array(ascidian.PROGRAMME_VARIANCES),
    )
    layout = Layout(types, len(variances), 2, shape.contacts, shape.sisters, shape.midline)
    scores = draw_programmes(EMBRYOS, shape, ascidian.INTERACTIONS[STAGE], variances, rng)
    cells = Cells(np.tile(types, 2 * EMBRYOS), np.repeat(np.arange(EMBRYOS), STAGE), len(groups))
    resamples = scores.reshape(EMBRYOS, -1)[rng.integers(EMBRYOS, size=(100, EMBRYOS))]
    draws = np.array([measure(resample.reshape(scores.shape), cells) for resample in resamples])
    return Model.with_terms(layout, candidate_terms(layout)), draws


def comparisons(rng: np.random.Generator) -> list[Comparison]:
    model, draws = problem(rng)
    target = average(draws)
    penalties = penalty_grid(model, target, count=10, most_terms=120)
    at = model.independent(target)

    def gradients() -> np.ndarray:
        for _ in range(CALLS):
            gradient = model.gradient(model.evaluate(at, target))
        return gradient

    def matches_finite_differences(gradient: np.ndarray, _: None) -> None:
        step = 1e-9 * rng.normal(size=len(at))
        up, down = (model.evaluate(at + sign * step, target).loss for sign in (1, -1))
        np.testing.assert_allclose(gradient @ step, (up - down) / 2, rtol=1e-4)

    def search() -> list[bool]:
        return [fit.converged for d in draws[:DRAWS] for fit in penalty_path(model, d, penalties)]

    return [
        Comparison(
            f"Maximum-entropy loss and gradient, {CALLS} calls, against the authors' Julia",
            gradients,
            CALLS * JULIA_SECONDS,
            JULIA_SECONDS / 0.2e-3,
            matches_finite_differences,
            repeats=5,
        ),
        Comparison(
            f"Sparse search, {DRAWS} draws x 10 penalties on one core, against its time budget",
            search,
            DRAWS * SEARCH_SECONDS_PER_DRAW,
            1,
            lambda converged, _: np.testing.assert_array_less(0.9, np.mean(converged)),
            repeats=1,
        ),
    ]


if __name__ == "__main__":
    with threadpool_limits(1):
        report("maxent", comparisons(np.random.default_rng()))
