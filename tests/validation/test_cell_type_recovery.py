"""Cell typing finds the planted types, and none where there are none."""

from itertools import product

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from ciona import score_scrambled
from embryome.lineage.types.hierarchy import find_cell_types
from planted_types import simulate, type_cells, typing_settings

SEEDS = range(5000, 5100)
# The tests of the splits are the default ones. Only the choice of labels is cut short.
BRIEF = typing_settings(trials=500, resampling={"runs": 10})


def firm_and_all(roots):
    """How many trees have a split that is not provisional, and how many have any."""
    split = [root for root in roots if root.children]
    return sum(not root.provisional or root.provisional[0] is not root for root in split), len(
        split
    )


def type_simulated(stage, seed, settings, **changes):
    truth, sides = simulate(stage, seed, **changes), changes.get("sides", 2)
    layout = {"places": stage * sides // 2, "copies": sides}
    root = type_cells(truth.counts, truth.cells.embryo, **layout, settings=settings, seed=seed)
    return root, truth


@pytest.mark.parametrize("stage", [8, 16, 32, 64])
def test_planted_types_at_the_papers_size(stage, record):
    root, truth = type_simulated(stage, 100, typing_settings(), genes=15_000)
    score = adjusted_rand_score(truth.cells.cell_type, root.labels)
    record(f"ARI at {stage} cells", round(score, 3), ">= 0.95")
    assert score >= 0.95


def test_ciona_over_many_seeds(shared, record):
    scores = np.array([score_scrambled(shared, seed) for seed in SEEDS[:10]])
    record("median ARI on Ciona", round(np.median(scores), 3), ">= 0.8")
    record(f"least ARI on Ciona (seed {SEEDS[0] + scores.argmin()})", round(scores.min(), 3))
    record("seeds of 10 with ARI >= 0.8", (scores >= 0.8).sum())
    assert np.median(scores) >= 0.8, scores


@pytest.mark.parametrize(
    ("stage", "changes"),
    [(8, {}), (16, {}), (32, {}), (64, {}), (16, {"sides": 1, "embryos": 4})],
    ids=["8", "16", "32", "64", "16-halves"],
)
def test_no_planted_types(stage, changes, record):
    changes = changes | {"type_strength": 0, "varying_stages": [stage]}
    seeds = SEEDS[: 100 if stage < 32 else 50]
    firm, splits = firm_and_all(type_simulated(stage, s, BRIEF, **changes)[0] for s in seeds)
    record(f"seeds of {len(seeds)} with a split that is not provisional", firm, "<= 10%")
    record("with any split", splits)
    assert firm <= len(seeds) / 10


# One programme's level in embryos x cells. None has the same pattern in every embryo.
PROGRAMMES = {
    "graded": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape),
    "on-or-off": lambda rng, shape: 2.0 * (rng.random(shape) < 0.5),
    "left-right": lambda rng, shape: (
        rng.normal(size=(shape[0], 1)) * np.repeat([1, -1], shape[1] // 2)
    ),
}


@pytest.mark.parametrize(
    ("programme", "embryos", "cells"), [*product(PROGRAMMES, [14, 5], [4]), ("left-right", 14, 8)]
)
def test_a_strong_programme_is_no_type(programme, embryos, cells, record):
    roots = []
    for rng in map(np.random.default_rng, SEEDS):
        levels = PROGRAMMES[programme](rng, (embryos, cells)).reshape(-1, 1)
        mean = rng.normal(0, 0.4, (len(levels), 300)) + 1.5 * levels * (np.arange(300) < 10)
        mean += np.repeat(rng.normal(0, 0.5, (embryos, 300)), cells, axis=0)
        error, embryo = np.full(mean.shape, 0.1), np.arange(len(mean)) // cells
        root = find_cell_types(mean, error, embryo, places=cells, copies=2, settings=BRIEF, rng=rng)
        roots.append(root)
    firm, splits = firm_and_all(roots)
    record(f"seeds of {len(SEEDS)} with a split that is not provisional", firm, "<= 10")
    record("with any split", splits)
    assert firm <= 10
