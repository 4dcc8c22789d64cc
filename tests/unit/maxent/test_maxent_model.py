import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.maxent.covariances import Cells, average, between, eta, measure, within
from embryome.maxent.fit import jacobian
from embryome.maxent.inverse import invert
from embryome.maxent.model import Model, join_halves
from embryome.maxent.modes import collective_modes, feature_loadings, profile_overlap
from embryome.maxent.terms import Layout, Term, candidate_terms, name_terms
from planted_models import (
    ascidian_layout,
    plain_precision,
    plain_type_covariances,
    random_model,
    small_layout,
)

SEEDS = st.integers(0, 2**32 - 1)
COPIES = pytest.mark.parametrize("copies", [1, 2])


@COPIES
@pytest.mark.parametrize("n_pcs", [1, 3])
def test_the_model_equals_its_definition(copies, n_pcs):
    layout = small_layout(copies, n_pcs)
    model, couplings, terms, values = random_model(layout, np.random.default_rng(0))
    parameters = model.pack(couplings, values)
    precision = plain_precision(layout, couplings, terms, values)
    covariance = np.linalg.inv(precision)
    np.testing.assert_allclose(join_halves(model.halves(parameters)), precision, atol=1e-14)
    expected = plain_type_covariances(layout, covariance)
    assert np.isnan(expected).any() == (copies == 1)  # a lone cell has no partner of its type
    np.testing.assert_allclose(model.covariances(parameters), expected, atol=1e-13)

    modes = collective_modes(model, parameters)
    np.testing.assert_allclose(
        modes.vectors.T * modes.variances @ modes.vectors, covariance, atol=1e-13
    )
    np.testing.assert_allclose(modes.variances, np.linalg.eigvalsh(covariance)[::-1])


@COPIES
@given(seed=SEEDS)
def test_the_gradient_and_jacobian_match_finite_differences(copies, seed):
    rng = np.random.default_rng(seed)
    model, couplings, _, values = random_model(small_layout(copies), rng)
    at = model.pack(couplings, values)
    target = rng.normal(size=model.covariances(at).shape)
    target[rng.integers(len(target))] = np.nan
    direction, state = rng.normal(size=len(at)), model.evaluate(at, target)
    up, down = (model.evaluate(at + step * direction, target) for step in (1e-6, -1e-6))
    assert model.gradient(state) @ direction == pytest.approx(
        (up.loss - down.loss) / 2e-6, rel=1e-5
    )
    effects = jacobian(model, state, target, np.arange(len(at)))
    np.testing.assert_allclose(
        direction @ effects, (up.residuals - down.residuals) / 2e-6, atol=1e-6
    )


@given(size=st.integers(1, 23), seed=SEEDS)
def test_the_inverse_is_lapacks_and_needs_a_positive_definite_matrix(size, seed):
    axes = np.linalg.qr(np.random.default_rng(seed).normal(size=(size, size)))[0]
    matrix = axes * np.geomspace(1e-5, 1, size) @ axes.T
    inverse = matrix.copy()
    assert invert(inverse)
    np.testing.assert_allclose(inverse, np.linalg.inv(matrix), atol=1e-4)  # of entries up to 1e5
    assert not invert(matrix - 2e-5 * np.eye(size))


def test_a_model_that_is_no_distribution_is_refused():
    model = Model.with_terms(small_layout(2, 1), [Term("midline", (0,), (0, 0))])
    with pytest.raises(np.linalg.LinAlgError):
        model.covariances(model.pack(np.ones((3, 1, 1)), [1.01]))


@given(seed=SEEDS)
def test_measured_covariances_equal_a_loop_over_pairs(seed):
    rng = np.random.default_rng(seed)
    types, embryos, scores = (
        rng.integers(3, size=9),
        rng.integers(3, size=9),
        rng.normal(size=(9, 2)),
    )
    measured = measure(scores, Cells(types, embryos, 3))

    def mean(pairs):
        products = [np.outer(scores[a], scores[b]) for a, b in pairs]
        return np.mean(products, axis=0) if products else np.full((2, 2), np.nan)

    mates = [(a, b) for a, b in itertools.permutations(range(9), 2) if embryos[a] == embryos[b]]
    own = [mean([(a, a) for a in range(9) if types[a] == t]) for t in range(3)]
    cross = [
        mean([(a, b) for a, b in mates if (types[a], types[b]) == pair])
        for pair in itertools.combinations_with_replacement(range(3), 2)
    ]
    np.testing.assert_allclose(within(measured), own, atol=1e-12)
    np.testing.assert_allclose(between(measured), cross, atol=1e-12)


def test_what_was_not_measured_is_left_out_of_means_and_of_eta():
    draws = np.array([[1, np.nan, np.nan], [3, 4, np.nan]])
    np.testing.assert_array_equal(average(draws), [2, 4, np.nan])
    assert eta(average(draws), np.array([1.0, 2, 9])) == pytest.approx(1 - 5 / 20)


def test_there_are_1080_candidates_at_32_cells_and_5_pcs():
    terms = candidate_terms(ascidian_layout(32, 5))
    assert len(terms) == len(set(terms)) == 1080


def test_cells_without_geometry_have_only_the_embryo_wide_family():
    assert {term.family for term in candidate_terms(Layout(np.array([0, 1]), 2))} == {"embryo-wide"}


def test_a_name_covers_every_twin():
    names, types = ["A", "B", "C"], np.array([0, 1, 0])
    assert name_terms([Term("midline", (1,), (0, 1))], names, types) == "B left-right, PC1-PC2"
    twins = [Term("directed", (0, 1), (3, 1)), Term("directed", (1, 2), (1, 3))]
    assert name_terms(twins, names, types) == "A/C PC4 with B PC2"
    mixed = [Term("sister", (), (0, 0)), Term("directed", (0, 1), (0, 0))]
    assert name_terms(mixed, names, types) == "sister, PC1-PC1 or A PC1 with B PC1"


def test_a_repulsive_midline_gives_a_left_right_mode_in_its_own_genes():
    model = Model.with_terms(small_layout(2), [Term("midline", (3,), (1, 1))])
    modes = collective_modes(model, model.pack(np.array([np.eye(2)] * 3), [0.75]))
    assert modes.variances[0] == pytest.approx(4)
    assert modes.opposed[0]
    assert modes.tied[:2].tolist() == [False, True]
    assert profile_overlap(modes.patterns[0], np.repeat([1, -1], 5)) == pytest.approx(5**-0.5)
    assert profile_overlap(modes.patterns[0], np.ones(10)) == pytest.approx(0)
    shares, loadings = feature_loadings(modes.patterns[0], np.array([[1, 0, 0], [0, 0.6, -0.8]]))
    np.testing.assert_allclose(shares, [0, 0.36, 0.64], atol=1e-12)
    np.testing.assert_allclose(loadings, [0, 0.6, -0.8], atol=1e-12)
