import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import optimize, sparse

from embryome.maxent.covariances import average, measure
from embryome.maxent.fit import fit, signed_step
from embryome.maxent.model import Model, join_halves
from embryome.maxent.ranking import rank, schulze
from embryome.maxent.search import rank_groups
from embryome.maxent.selection import explain, grow, penalty_grid, penalty_path, zeroing_penalty
from embryome.maxent.terms import Term, candidate_terms
from embryome.maxent.twins import find_twins
from planted_models import ascidian_layout, named_term, sample_embryos, small_layout

COPIES = pytest.mark.parametrize("copies", [1, 2])
TERMS = [Term("embryo-wide", (), (0, 0)), Term("sister", (), (0, 1)), Term("neighbour", (), (1, 1))]


def planted(layout, terms, values):
    model = Model.with_terms(layout, terms)
    return model, model.pack(np.array([np.eye(layout.n_pcs)] * layout.n_types), values)


def noisy_problem(copies):
    layout = small_layout(copies)
    true, parameters = planted(layout, TERMS, [-0.06, 0.25, -0.15])
    precision = join_halves(true.halves(parameters))
    target = measure(*sample_embryos(layout, precision, 200, np.random.default_rng(1)))
    return Model.with_terms(layout, candidate_terms(layout)), target


@COPIES
@pytest.mark.parametrize("closeness", [0.5, 0.995])
def test_exact_covariances_give_back_the_parameters_even_near_instability(copies, closeness):
    values = [-closeness / (5 * copies - 1), 0.02, -0.15]
    model, parameters = planted(small_layout(copies), TERMS, values)
    result = explain(model, model.covariances(parameters))
    assert result.fit.converged
    np.testing.assert_allclose(result.fit.parameters, parameters, atol=1e-6)
    assert result.eta_between == pytest.approx(1)


@COPIES
def test_a_penalised_fit_is_optimal_with_exact_zeros(copies):
    model, target = noisy_problem(copies)
    penalty, own = 0.02 * zeroing_penalty(model, target), model.n_within
    result = fit(model, target, penalty=penalty, tolerance=1e-13)
    gradient, values = (
        model.gradient(model.evaluate(result.parameters, target)),
        result.parameters[own:],
    )
    assert 0 < np.count_nonzero(values) < model.n_terms / 2
    np.testing.assert_allclose(gradient[:own], 0, atol=1e-5)
    kept = values != 0
    np.testing.assert_allclose(gradient[own:][kept], -penalty * np.sign(values[kept]), atol=1e-5)
    assert np.abs(gradient[own:]).max() <= penalty + 1e-5

    def objective(split):  # each term as the difference of two positive parts
        up, down = split[own:].reshape(2, -1)
        try:
            state = model.evaluate(np.append(split[:own], up - down), target)
        except np.linalg.LinAlgError:
            return 1e3, np.zeros_like(split)
        slope = model.gradient(state)
        slopes = np.concatenate([slope[:own], penalty + slope[own:], penalty - slope[own:]])
        return state.loss + penalty * split[own:].sum(), slopes

    start = np.append(model.independent(target), np.zeros(model.n_terms))
    bounds = [(None, None)] * own + [(0, 0.3)] * (2 * model.n_terms)
    peer = optimize.minimize(objective, start, jac=True, bounds=bounds, method="SLSQP", tol=1e-12)
    assert result.loss + penalty * np.abs(values).sum() == pytest.approx(peer.fun, rel=1e-4)


def test_the_zeroing_penalty_is_the_least_that_zeroes_every_term():
    model, target = noisy_problem(2)
    penalties = zeroing_penalty(model, target) * np.array([1.001, 0.99])
    path = penalty_path(model, target, penalties)
    assert [result.parameters[model.n_within :].any() for result in path] == [False, True]


@given(seed=st.integers(0, 2**32 - 1))
def test_a_signed_step_never_crosses_zero(seed):
    rng = np.random.default_rng(seed)
    root, signs = rng.normal(size=(12, 8)), np.append(0, rng.choice([-1, 0, 1], 7))
    now = signs * rng.random(8) * (rng.random(8) < 0.5)
    curvature, slope = root.T @ root, rng.normal(0, 5, 8)
    step = signed_step(curvature, slope, now, signs)
    assert ((now + step) * signs >= 0).all()
    np.testing.assert_allclose((slope + curvature @ step)[now + step != 0], 0, atol=1e-9)


def test_a_pair_of_types_that_was_never_seen_does_not_stop_the_fit():
    model, target = noisy_problem(2)
    target[[5, 8]] = np.nan
    result = fit(model, target, penalty=0.05 * zeroing_penalty(model, target))
    assert result.converged
    assert result.loss < model.evaluate(model.independent(target), target).loss


def test_contacts_between_the_same_two_types_are_twins():
    model, target = noisy_problem(2)
    terms, twins = candidate_terms(model.layout), find_twins(model, target, cosine=0.99)
    group = twins.groups[terms.index(Term("directed", (0, 1), (0, 1)))]
    expected = {Term("directed", (0, 1), (0, 1)), Term("directed", (1, 2), (1, 0))}
    assert {terms[term] for term in twins.members(group)} == expected
    either = np.eye(len(terms))[twins.members(group)]
    np.testing.assert_allclose(*twins.totals(either))


def test_steady_terms_rank_first_and_those_always_zero_tie_for_last():
    values = np.zeros((4, 3, 5))
    values[:, :, 3] = np.array([1.0, 1.1, 0.9, 1.0])[:, None] * -0.01
    values[:, :, 1] = np.array([9.0, -4, 6, 1])[:, None]
    values[0, 2, 4] = 50
    assert rank(values).ranks.tolist() == [4, 2, 4, 1, 3]
    assert rank(0 * values).ranks.tolist() == [1] * 5


@given(arrays(int, (5, 6), elements=st.integers(1, 6)))
def test_schulze_puts_first_whoever_beats_every_other(ballots):
    overall = schulze(ballots)
    assert sorted(overall) == list(range(1, 7))
    prefer = (ballots[:, :, None] < ballots[:, None, :]).sum(axis=0)
    assert (overall[(prefer > prefer.T).sum(axis=1) == 5] == 1).all()


def test_growth_stops_at_the_first_model_that_explains_enough():
    model, parameters = planted(small_layout(2), TERMS, [-0.09, 0.2, -0.2])
    target, ties = model.covariances(parameters), sparse.eye_array(3, format="csr")
    etas = [result.eta for result in grow(model, target, ties, enough=1.1)]
    assert len(etas) == 4
    assert etas == sorted(etas)
    assert len(grow(model, target, ties, enough=(etas[0] + etas[1]) / 2)) == 2


def test_the_search_ranks_planted_terms_first():
    layout, rng = ascidian_layout(16, 2), np.random.default_rng(0)
    terms = [
        named_term(16, "embryo-wide", (), (1, 1)),
        named_term(16, "midline", ("B5.2",), (2, 2)),
        named_term(16, "directed", ("A5.2", "B5.1"), (1, 2)),
    ]
    true, parameters = planted(layout, terms, [-0.04, 0.5, -0.4])
    scores, cells = sample_embryos(layout, join_halves(true.halves(parameters)), 600, rng)
    resamples = scores.reshape(600, -1)[rng.integers(600, size=(12, 600))]
    draws = np.array([measure(resample.reshape(-1, 2), cells) for resample in resamples])

    candidates = candidate_terms(layout)
    model, target = Model.with_terms(layout, candidates), average(draws)
    penalties = penalty_grid(model, target, count=5, most_terms=20)
    twins = find_twins(model, target, cosine=0.99)
    ranks = rank_groups(model, draws, penalties, twins).ranks
    assert ranks[twins.groups[[candidates.index(term) for term in terms]]].max() <= 4
