"""Sanity beside bonsai_rs on one thread, and cell typing beside stated times."""

import os
import sys
from pathlib import Path

os.environ.update(RAYON_NUM_THREADS="1", OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import numpy as np
from sklearn.metrics import adjusted_rand_score

from embryome.lineage.sanity import normalize
from embryome.lineage.types.constrained import EmbryoPlaces, cluster
from harness import Comparison, report
from planted_types import simulate, type_cells, typing_settings
from sanity_peer import peer_posterior, poisson_lognormal

JULIA_CLUSTERING_S = 10.9  # the authors' code, on one core
STAGE_BUDGET_S = 360.0


def sanity(step, counts, target):
    def agree(ours, peer):
        np.testing.assert_allclose([ours.mean, ours.error], peer, rtol=0, atol=1e-3)

    return Comparison(
        step, lambda: normalize(counts), lambda: peer_posterior(counts), target, agree
    )


def one_clustering(rng):
    layout = EmbryoPlaces.of(np.arange(14 * 32) // 32, places=32, copies=2)
    types = np.tile(np.repeat([0, 1, 2], [16, 10, 6]), 14)
    values = rng.normal(size=(len(types), 5)) + 8 * np.eye(3, 5)[types]

    def agree(found, _):
        assert adjusted_rand_score(types, found.labels[1]) > 0.95

    return Comparison(
        "One constrained clustering, 14 embryos x 32 cells",
        lambda: cluster(values, layout, most=3, rng=rng),
        JULIA_CLUSTERING_S,
        JULIA_CLUSTERING_S / 0.01,
        agree,
        repeats=101,
    )


def whole_stage(seed):
    truth, settings = simulate(32, seed, genes=15_000), typing_settings()

    def run():
        embryos = truth.cells.embryo
        return type_cells(truth.counts, embryos, places=32, copies=2, settings=settings, seed=seed)

    def agree(root, _):
        assert adjusted_rand_score(truth.cells.cell_type, root.labels) >= 0.95

    step = "Sanity and cell types, 32 cells at the paper's size, against 6 minutes"
    return Comparison(step, run, STAGE_BUDGET_S, 1, agree, repeats=1)


def comparisons(seed):
    yield sanity("Sanity, 448 deep cells", poisson_lognormal(448, 200, 300, 0.4, seed=seed), 10)
    yield sanity("Sanity, 3,000 sparse cells", poisson_lognormal(3000, 100, 0.3, 0.6, seed=seed), 2)
    yield one_clustering(np.random.default_rng(seed))
    yield whole_stage(seed)


if __name__ == "__main__":
    seed = int(np.random.default_rng().integers(2**31))
    print(f"Seed {seed}", file=sys.stderr)
    report("cell_types", comparisons(seed))
