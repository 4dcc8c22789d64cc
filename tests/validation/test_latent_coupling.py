"""Whether the analysis of the latent space finds a planted pair of domains, and no other."""

import itertools

import numpy as np
import pandas as pd
import pytest

from coupled_atlases import DOMAINS, Laboratory
from embryome.atlas.latent.couplings import no_twins, rank_terms
from embryome.maxent.selection import grow
from embryome.maxent.shuffles import ACROSS, calibrated_tests
from planted_embeddings import design_cells, planted_embeddings, rank_pairs

PAIRS = list(itertools.combinations(DOMAINS, 2))
# The test of pairs was settled on seeds under 1,000.
RUNS, MOST_FALSE = 60, 0.1


@pytest.fixture(scope="module")
def laboratory():
    return Laboratory()


def outcome(pairs, planted):
    is_planted = pairs.domain_a.isin(planted) & pairs.domain_b.isin(planted)
    return {
        "ranked first": bool(is_planted.iloc[0]),
        "reported": pairs.reported[is_planted].any(),
        "another pair reported": pairs.reported[~is_planted].any(),
    }


def uncontrolled(units, latent, rng):
    """The sparse search alone: its best pair, and whether its model would have had any pair."""
    search = rank_terms(latent.scores, units.cells, draws=10, penalties=6, rng=rng)
    best = next(search.terms[t].cells for t in search.ranking.order if search.terms[t].cells)
    order = search.ranking.order[:40]
    ties = no_twins(len(search.terms)).ties()[order]
    size = grow(search.model, search.target, ties, enough=0.9, tolerance=1e-3)[-1].model.n_terms
    return tuple(units.domains[end] for end in best), any(
        search.terms[t].cells for t in order[:size]
    )


def record_counts(record, rows, targets):
    counts = pd.DataFrame(rows).sum()
    for name, count in counts.items():
        record(name, f"{count} of {len(rows)}", targets.get(name, ""))
    return counts


@pytest.mark.parametrize(
    ("seeds", "effect"),
    [
        pytest.param(range(5000, 5010), {"spread": 1.5, "correlation": 0.95}, id="weaker"),
        pytest.param(range(5010, 5020), {"spread": 2, "correlation": 1}, id="stronger"),
    ],
)
def test_coupling_planted_in_counts(laboratory, seeds, effect, record):
    rows = []
    for seed in seeds:
        cells, embeddings, planted = laboratory.experiment(seed, batch=0.3, **effect)
        rng = np.random.default_rng(seed)
        pairs, units, latent = rank_pairs(cells, embeddings, rng, replicates=999)
        best, _ = uncontrolled(units, latent, rng)
        rows.append(outcome(pairs, planted) | {"first in the sparse search": {*best} == {*planted}})
    assert record_counts(record, rows, {"ranked first": ">= 8"})["ranked first"] >= 8


def test_batch_effect_alone_in_counts(laboratory, record):
    rows = []
    for seed in range(5100, 5110):
        cells, embeddings, _ = laboratory.experiment(seed, batch=0.6, spread=0, correlation=0)
        rng = np.random.default_rng(seed)
        pairs, units, latent = rank_pairs(cells, embeddings, rng, replicates=999)
        data = latent.means, units.cells, units.remove_means, latent.components
        rows.append(
            {
                "no pair reported": not pairs.reported.any(),
                "collective signal": calibrated_tests(*data, replicates=99, rng=rng)[ACROSS].p
                <= 0.05,
                "a pair in the uncontrolled sparse model": uncontrolled(units, latent, rng)[1],
            }
        )
    assert record_counts(record, rows, {"no pair reported": ">= 9"})["no pair reported"] >= 9


@pytest.mark.parametrize(("batch", "spread"), [(0.2, 0), (2, 0), (0.5, 0.5)])
def test_false_pairs_in_embeddings(batch, spread, record):
    """With all of Zebrahub's cells, whose units differ in size by hundreds of times."""
    cells, rows = design_cells(), []
    for rng in np.random.default_rng(5020).spawn(RUNS):
        embeddings = planted_embeddings(cells, rng, batch=batch, spread=spread)
        rows.append(
            {"any pair": rank_pairs(cells, embeddings, rng, replicates=99)[0].reported.any()}
        )
    assert record_counts(record, rows, {"any pair": "<= 10%"})["any pair"] <= MOST_FALSE * RUNS


@pytest.mark.parametrize("correlation", [0.5, 0.7, 0.9])
def test_coupling_planted_in_embeddings(correlation, record):
    cells, rows = design_cells(), []
    for rng in np.random.default_rng(5021).spawn(40):
        planted = PAIRS[rng.integers(len(PAIRS))]
        embeddings = planted_embeddings(
            cells, rng, batch=0.5, spread=1, pair=planted, correlation=correlation
        )
        rows.append(outcome(rank_pairs(cells, embeddings, rng, replicates=99)[0], planted))
    counts = record_counts(record, rows, {"another pair reported": "<= 10%"})
    assert counts["another pair reported"] <= MOST_FALSE * len(rows)
    assert counts["ranked first"] >= len(rows) / 2 or correlation < 0.9
