"""The likelihood that sums over unknown places, against sums over every deal."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from embryome.maxent.arrangements import Embryos, exchangeable
from embryome.maxent.covariances import Cells
from embryome.maxent.forward import alike_terms, forward_selection, tied_design
from embryome.maxent.gaussian import Gaussian, Newton, second_moments
from embryome.maxent.information import curvature, own_curvature
from embryome.maxent.likelihood import fit_side_blind
from embryome.maxent.marginal import log_likelihoods
from embryome.maxent.terms import Term, candidate_terms, family_terms
from planted_models import plain_precision, random_model, sample_embryos, small_layout

SEEDS = st.integers(0, 2**32 - 1)
PLACE_TYPES = np.array([0, 1, 0, 0, 1])
ORDERS = [
    np.array(order)
    for order in itertools.permutations(range(5))
    if (PLACE_TYPES[list(order)] == PLACE_TYPES).all()
]


def entries(places):
    return (2 * places[:, None] + np.arange(2)).ravel()


def one_embryo(rng, *, lost=(), known=()):
    """Five places of two PCs, a J for them, and each allowed deal with its log density."""
    root = rng.normal(0, 0.4, (10, 10))
    covariance, kept = root @ root.T + 0.5 * np.eye(10), np.delete(np.arange(5), lost)
    scores = rng.multivariate_normal(np.zeros(10), covariance).reshape(5, 2)[kept]
    embryos = Embryos.by_type(scores, Cells(PLACE_TYPES[kept], 0 * kept, 2), PLACE_TYPES)
    for cell in known:
        embryos.allowed[cell] = np.arange(5) == kept[cell]
    densities = {}
    for places in (order[kept] for order in ORDERS):
        if embryos.allowed[np.arange(len(kept)), places].all():
            own = covariance[np.ix_(entries(places), entries(places))]
            densities[tuple(places)] = stats.multivariate_normal(cov=own).logpdf(scores.ravel())
    return embryos, np.linalg.inv(covariance), densities


@given(SEEDS)
def test_the_exchangeable_matrix_is_the_mean_over_every_order(seed):
    matrix = np.cov(np.random.default_rng(seed).normal(size=(10, 12)))
    expected = np.mean([matrix[np.ix_(entries(o), entries(o))] for o in ORDERS], axis=0)
    np.testing.assert_allclose(exchangeable(matrix, PLACE_TYPES), expected, atol=1e-12)


CASES = [{}, {"lost": [2]}, {"known": [0]}, {"lost": [1], "known": [1]}, {"known": range(5)}]


@pytest.mark.parametrize("case", CASES)
def test_each_deal_comes_up_as_often_as_it_is_likely(case):
    rng = np.random.default_rng(0)
    embryos, coupling, densities = one_embryo(rng, **case)
    deal = embryos.deal_at_random(rng).repeated(4000)
    deal.shuffle(coupling, np.ones(4000), sweeps=30, rng=rng)
    places = deal.occupants.argsort(axis=1)[:, -len(embryos.scores) :]
    found = [(places == expected).all(axis=1).mean() for expected in densities]
    np.testing.assert_allclose(found, special.softmax([*densities.values()]), atol=0.03)


@pytest.mark.parametrize("case", CASES)
def test_the_likelihood_is_the_mean_over_every_deal(case):
    rng = np.random.default_rng(1)
    embryos, coupling, densities = one_embryo(rng, **case)
    expected = special.logsumexp([*densities.values()]) - np.log(len(densities))
    found = log_likelihoods(embryos, coupling, rng=rng, chains=200)
    assert found.item() == pytest.approx(expected, abs=0.08)


def planted_gaussian(copies, rng):
    layout = small_layout(copies)
    _, couplings, terms, values = random_model(layout, rng)
    start = Gaussian.independent(layout, np.linalg.inv(couplings), terms)
    parameters = np.append(start.parameters[: -len(terms)], values)
    return start, start.at(parameters), plain_precision(layout, couplings, terms, values)


@given(SEEDS, st.sampled_from([1, 2]))
def test_the_curvature_is_that_of_the_whole_embryos_j(seed, copies):
    _, model, precision = planted_gaussian(copies, np.random.default_rng(seed))
    np.testing.assert_allclose(model.coupling, precision, atol=1e-12)
    count = len(model.parameters)
    moves = np.linalg.solve(precision, [model.at(unit).coupling for unit in np.eye(count)])
    expected = np.einsum("aij,bji->ab", moves, moves)
    found = curvature(model.design, model.inverses, among=20)
    np.testing.assert_allclose(found, expected[:, :20], atol=1e-9)
    np.testing.assert_allclose(own_curvature(model.design, model.inverses), expected.diagonal())


@given(SEEDS, st.sampled_from([1, 2]))
def test_a_fit_to_a_models_own_moments_is_that_model(seed, copies):
    start, model, precision = planted_gaussian(copies, np.random.default_rng(seed))
    root = np.linalg.cholesky(np.linalg.inv(precision)).T
    moments, newton = second_moments(root, np.ones(len(root)), copies), Newton(start)
    for _ in range(20):
        newton.step(moments)
    np.testing.assert_allclose(newton.model.coupling, model.coupling, atol=1e-4)


@pytest.mark.parametrize("copies", [1, 2])
def test_a_planted_model_is_recovered_from_shuffled_and_incomplete_embryos(copies):
    rng, layout = np.random.default_rng(0), small_layout(copies)
    couplings, terms = np.tile(np.eye(2), (3, 1, 1)), family_terms("neighbour", 2)
    precision = plain_precision(layout, couplings, terms, [-0.3, 0, 0.1])
    scores, cells = sample_embryos(layout, precision, 600, rng)
    kept = rng.permutation(len(scores))[: round(0.9 * len(scores))]
    cells = replace(cells, types=cells.types[kept], embryos=cells.embryos[kept])
    embryos = Embryos.by_type(scores[kept], cells, np.tile(layout.types, copies))
    fit = fit_side_blind(layout, embryos, terms, rng=rng)
    np.testing.assert_allclose(fit.model.parameters[-3:], [-0.3, 0, 0.1], atol=0.05)


@pytest.mark.parametrize("strength", [0, -0.5])
def test_a_contact_enters_only_if_it_is_planted(strength):
    rng, layout = np.random.default_rng(0), small_layout(2)
    planted = [Term("midline", (3,), (0, 0))]
    precision = plain_precision(layout, np.tile(np.eye(2), (3, 1, 1)), planted, [strength])
    embryos = Embryos.by_type(
        *sample_embryos(layout, precision, 150, rng), np.tile(layout.types, 2)
    )
    fit = fit_side_blind(layout, embryos, [], rng=rng)
    groups = alike_terms(candidate_terms(layout), layout.types)
    design = tied_design(layout, groups)
    search = forward_selection(fit.model, fit.moments, design, embryos=150, least_z=3.3)
    assert [groups[best] for best, _, _ in search] == [planted] * bool(strength)
