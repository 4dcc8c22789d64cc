"""Leaving embryos out: folds, intervals, held-out eta, and the size of collective variation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from embryome.lineage.modes.held_out import CrossValidation
from embryome.lineage.modes.held_out_sparse import terms_needed
from embryome.lineage.modes.model_features import contact_features, contact_kinds
from embryome.lineage.variation.effect_sizes import collective_shares, first_component_share
from embryome.lineage.variation.jackknife import deal_folds, interval, usable_folds
from embryome.maxent.covariances import Cells, between, eta
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import remove_types_and_time
from embryome.maxent.shuffles import ACROSS, WITHIN
from embryome.maxent.terms import Term, candidate_terms
from planted_models import small_layout, staged_embryos


@given(st.integers(1, 30), st.integers(4, 12))
def test_every_embryo_is_left_out_whole_and_once(n_embryos, count):
    embryos = np.repeat(np.arange(n_embryos), 3)
    folds = np.array(deal_folds(embryos, count, rng=np.random.default_rng(0)))
    assert len(folds) == (min(count, n_embryos) if n_embryos >= 4 else 0)
    if len(folds):
        assert ((~folds).sum(axis=0) == 1).all()
        assert (folds[:, ::3] == folds[:, 2::3]).all()
        assert folds[:, ::3].sum(axis=1).min() >= 3


def test_the_jackknife_of_a_mean_is_students_interval():
    values = np.random.default_rng(0).normal(size=9)
    without = (values.sum() - values) / 8
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert interval(values.mean(), without) == pytest.approx(tuple(expected))


def test_an_interval_holds_folds_that_agree_with_each_other_only():
    assert interval(0.9, np.zeros(5)) == (0, 0.9)


def test_a_type_that_one_fold_would_empty_gives_no_folds():
    cells = Cells(np.array([0, 0, 0, 0, 0, 0, 0, 0, 1, 1]), np.array([0, 1, 2, 3] * 2 + [0, 1]), 2)
    rng = np.random.default_rng(0)
    expression = NoisyCells(rng.normal(size=(10, 4)), np.zeros((10, 4)), cells, np.eye(4)[:1])
    assert usable_folds(expression, remove_types_and_time, 4, rng=rng) == []


def test_a_prediction_that_saw_no_embryo_has_its_plain_eta():
    rng = np.random.default_rng(0)
    expression = staged_embryos(9, 0.5, rng, missing=0.2)
    validation = CrossValidation.of(expression, deal_folds(expression.cells.embryos, 4, rng=rng))
    measured = expression.covariances
    fixed = np.where(np.isnan(measured), np.nan, 0.4)
    expected = eta(measured, fixed), eta(between(measured), between(fixed))
    assert validation.etas([fixed] * 4) == pytest.approx(expected)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_held_out_eta_is_that_of_new_embryos(correlation):
    """For the model that copies every covariance, whose eta on the fitted embryos is 1."""
    rng, held_out, new = np.random.default_rng(1), [], []
    for _ in range(120):
        first, second = (staged_embryos(20, correlation, rng) for _ in range(2))
        validation = CrossValidation.of(first, deal_folds(first.cells.embryos, 5, rng=rng))
        held_out.append(validation.etas(validation.targets)[0])
        new.append(eta(second.covariances, validation.targets[0]))
    assert np.mean(held_out) == pytest.approx(np.mean(new), abs=0.06)
    assert np.mean(held_out) < 0.9


def test_the_shares_are_those_planted():
    rng = np.random.default_rng(2)
    expression = staged_embryos(600, 0.5, rng)
    folds = deal_folds(expression.cells.embryos, 10, rng=rng)
    shares = collective_shares(expression, remove_types_and_time, folds, rng=rng)
    # Four blocks of two unit variances, and ten blocks with one covariance of 0.5.
    assert shares[ACROSS].low < 2.5 / 10.5 < shares[ACROSS].high < 0.33
    assert shares[WITHIN].high < 0.01
    first = first_component_share(expression, remove_types_and_time, folds, threshold=0)
    assert first.observed == pytest.approx(0.5, abs=0.03)


def test_a_search_that_falls_short_leaves_the_interval_open():
    assert terms_needed([5] * 5, [0.95] * 5, 0.9)[:3] == (5, 5, 5)
    assert terms_needed([5] * 5, [0.95] * 4 + [0.8], 0.9).high == np.inf
    observed, low, high, _ = terms_needed([40] * 5, [0.8] * 5, 0.9)
    assert (np.isnan(observed), low, high) == (True, 41, np.inf)


def test_an_interaction_joins_sisters_only_if_all_its_twins_do():
    layout = small_layout(2)
    terms = candidate_terms(layout)
    kinds = contact_kinds(layout, terms, np.array([0, 0, 0, 1, 1]))
    sisters, across = (terms.index(Term("directed", cells, (0, 0))) for cells in [(0, 1), (2, 3)])
    counts = contact_features([[0], [sisters], [sisters, across], [across]], kinds)
    assert {kind: n for (_, kind), n in counts.items()} == {
        "any": 3,
        "sisters": 1,
        "animal-vegetal": 1,
    }
