"""Collective modes in the latent space, on embeddings with a planted coupling or a batch effect."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.atlas.latent.batch_effect import dummies, embryo_effects, unit_weights
from embryome.atlas.latent.domain_pairs import (
    PairTests,
    common_units,
    information,
    partial_correlations,
    shared_excess,
)
from embryome.atlas.latent.embryo_domains import find_units
from embryome.atlas.latent.modes import latent_modes
from embryome.atlas.latent.space import obstacle
from embryome.errors import InputError
from embryome.figures import latent_modes as figure
from embryome.settings.defaults import dataset_settings
from planted_embeddings import design_cells, planted_embeddings, rank_pairs

SIZES = {"replicates": 39, "shuffles": 20, "draws": 5, "penalties": 4}
CELLS = design_cells(most=30)
TABLE, UNITS = find_units(CELLS, fewest_cells=10)


def analyse(cells, embeddings, **changes):
    options = dataset_settings("atlas", bridge=SIZES | changes)["bridge"]
    return latent_modes(embeddings, cells, **options, seed=0)._asdict()


def drawn(tables):
    return figure.draw(**{n: t for n, t in tables.items() if n not in ("tests", "terms")})


def categories(values):
    return pd.Categorical(values, pd.Index(pd.unique(values), dtype=object))


def test_zebrahub_lacks_60_of_its_400_units():
    assert TABLE.status.value_counts().to_dict() == {
        "used": 336,
        "too few cells": 60,
        "alone at its time": 4,
    }


def test_a_unit_is_the_mean_of_its_cells():
    values = np.random.default_rng(0).normal(size=len(CELLS))
    groups = pd.Series(values).groupby([CELLS[c].astype(str) for c in ("embryo", "domain")])
    used = pd.MultiIndex.from_frame(TABLE[TABLE.status == "used"][["embryo", "domain"]])
    assert UNITS.means(values[:, None])[:, 0] == pytest.approx(groups.mean()[used].to_numpy())
    expected = groups.sem()[used].to_numpy() ** 2
    assert UNITS.sampling_variances(values[:, None])[:, 0] == pytest.approx(expected)


def test_embryo_effects_are_exact_whatever_is_missing():
    rng = np.random.default_rng(0)
    true, means = rng.normal(size=(40, 2)), rng.normal(size=(UNITS.groups.max() + 1, 2))
    scores = true[UNITS.cells.embryos] + means[UNITS.groups]
    found = embryo_effects(UNITS, scores, rng.uniform(0.1, 9, scores.shape))
    by_time = true.reshape(10, 4, 2)
    assert found == pytest.approx((by_time - by_time.mean(axis=1, keepdims=True)).reshape(40, 2))


def test_the_weights_find_the_variance_that_sampling_leaves_unexplained():
    rng = np.random.default_rng(0)
    sampling = np.tile(30 / UNITS.sizes, 2)
    scores = (
        rng.normal(0, np.sqrt(sampling + np.array([0, 9])))
        + rng.normal(0, 20, 40)[UNITS.cells.embryos, None]
    )
    common = (1 / unit_weights(UNITS, scores, sampling) - sampling)[0]
    assert common == pytest.approx([0, 9], abs=0.3, rel=0.25)


def test_the_information_is_that_of_the_canonical_correlations():
    scores, pair = np.random.default_rng(0).normal(size=(336, 2)), (0, 6)
    weights, (first, second) = np.ones_like(scores), common_units(UNITS, pair)
    others = embryo_effects(UNITS, scores, weights * ~np.isin(UNITS.cells.types, pair)[:, None])
    known = np.hstack([dummies(UNITS.times[first]), others[UNITS.cells.embryos[first]]])
    left = [scores[end] - known @ np.linalg.lstsq(known, scores[end])[0] for end in (first, second)]
    canonical = np.linalg.svd(np.linalg.qr(left[0]).Q.T @ np.linalg.qr(left[1]).Q)[1]
    found = information(partial_correlations(UNITS, scores[None], weights, pair, n_pcs=2))
    assert found[0] == pytest.approx(-np.log(1 - canonical**2).sum() / 2)


@given(st.integers(19, 120), st.floats(0.05, 0.5))
def test_a_pair_is_reported_just_when_it_beats_the_threshold(replicates, alpha):
    best, strengths = np.arange(replicates, dtype=float), np.arange(0, replicates + 1, 0.5)
    tests = PairTests([], np.empty(0), np.empty(0), strengths, best)
    assert (tests.reported(alpha) == (strengths > tests.threshold(alpha))).all()


def test_what_lifts_every_pair_is_taken_off_and_one_strong_pair_keeps_its_lead():
    pairs = list(itertools.combinations(range(6), 2))
    strengths = np.r_[7.0, np.ones(14)]
    assert (strengths - shared_excess(strengths, pairs))[:2] == pytest.approx([6, 0])
    assert not shared_excess(-strengths, pairs).any()
    assert not shared_excess(np.ones(3), [(0, 1), (0, 2), (1, 2)]).any()


def test_a_batch_effect_that_each_domain_answers_in_its_own_way_is_no_coupling():
    reported = 0
    for rng in np.random.default_rng(1).spawn(10):
        embeddings = planted_embeddings(CELLS, rng, batch=1, spread=0)
        reported += rank_pairs(CELLS, embeddings, rng, replicates=39)[0].reported.any()
    assert reported <= 2


def test_a_planted_pair_is_the_one_reported_and_modelled():
    pair = ("mesenchyme", "periderm")
    embeddings = planted_embeddings(CELLS, np.random.default_rng(2), batch=0.3, spread=1, pair=pair)
    names = {"mesenchyme": "NA", "periderm": "001"}
    cells = CELLS.assign(domain=categories(CELLS.domain.astype(str).replace(names)))
    tables = analyse(cells, embeddings, replicates=199)
    pairs, terms = tables["pairs"], tables["terms"]
    assert len(pairs) == 45
    assert pairs[pairs.reported][["domain_a", "domain_b"]].to_numpy().tolist() == [["NA", "001"]]
    in_model = terms.dropna(subset="coupling").term
    assert {name[:3] for name in in_model if "embryo-wide" not in name} == {"NA "}
    assert "NA with 001" in drawn(tables).get_suptitle().replace("\n", " ")


@pytest.mark.parametrize(
    ("kept", "reason"),
    [
        (CELLS.domain.isin(["periderm", "mesenchyme"]), "there are 2"),
        (CELLS.embryo.isin(CELLS.embryo.unique()[::4]), "there are 0"),
        (CELLS.index % 20 == 0, "there are 0"),
    ],
)
def test_too_few_units_is_a_result(kept, reason):
    embeddings = np.random.default_rng(0).normal(size=(kept.sum(), 4))
    tables = analyse(CELLS[kept], embeddings)
    assert reason in tables["summary"].statement.iloc[0]
    assert tables["pairs"].empty
    assert drawn(tables).get_suptitle().startswith("Not analysed")


def test_few_embryos_lower_the_number_of_pcs():
    cells = CELLS[CELLS.time.isin(["2dpf", "5dpf"])]
    embeddings = planted_embeddings(cells, np.random.default_rng(0), batch=2, spread=1)
    summary = analyse(cells, embeddings)["summary"].iloc[0]
    assert summary.above_null > summary.pcs == 1
    assert summary.p <= 0.05, "a batch effect is collective variation"


def test_cells_with_no_domain_are_in_no_unit():
    table, units = find_units(
        CELLS.assign(domain=CELLS.domain.where(CELLS.domain != "periderm")), fewest_cells=10
    )
    assert table.cells.sum() == (CELLS.domain != "periderm").sum()
    assert "periderm" not in units.domains
    table, units = find_units(CELLS.assign(domain=np.nan), fewest_cells=10)
    assert table.empty
    assert "there are 0" in obstacle(units, np.ones((len(CELLS), 2)))


def test_equal_embeddings_are_not_analysed():
    assert "do not differ" in obstacle(UNITS, np.ones((len(CELLS), 2)))


def test_too_few_replicates_for_the_level_are_refused():
    with pytest.raises(InputError, match="replicates"):
        analyse(CELLS[:9], np.ones((9, 2)), alpha=0.01)
