import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from embryome.errors import InputError
from embryome.lineage.modes.placement import placed_layout, unplaced_layout
from embryome.maxent import components, residuals, shuffles
from embryome.maxent.covariances import Cells, average, between, measure, within
from embryome.maxent.resampling import NoisyCells, centred_draws, covariance_draw, resimulate
from embryome.maxent.residuals import remove_types_and_time
from planted_models import (
    SHAPES,
    complete_embryos,
    independent_embryos,
    plain_type_covariances,
    small_layout,
    staged_embryos,
)

SEEDS = st.integers(0, 2**32 - 1)


@given(seed=SEEDS)
def test_type_means_and_staging_are_removed_exactly_though_cells_are_missing(seed):
    rng = np.random.default_rng(seed)
    whole = complete_embryos([0, 0, 1, 1, 2, 2, 2], 6)
    kept = (rng.random(42) > 0.3) | (whole.types == 2)
    cells, times = Cells(whole.types[kept], whole.embryos[kept], 3), rng.normal(size=6)
    drifts = rng.uniform(0.5, 2, (3, 5))[cells.types] * times[cells.embryos, None]
    values = rng.normal(size=(3, 5))[cells.types] + drifts
    assert np.abs(remove_types_and_time(values, cells).residuals).max() < 1e-3
    found = residuals.staging_times(residuals.subtract_means(values, cells.types), cells)
    np.testing.assert_allclose(found, (times - times.mean()) / times.std(), atol=1e-3)


def test_the_removal_is_the_least_squares_one():
    values, _, cells = independent_embryos(np.random.default_rng(0), embryos=6, genes=5)

    def regressors(times):
        own = np.eye(cells.n_types)[cells.types]
        return np.hstack([own, own * times[cells.embryos, None]])

    def left(times):
        return np.linalg.lstsq(regressors(times), values)[1].sum()

    best = min((optimize.minimize(left, start) for start in np.eye(6)), key=lambda run: run.fun)
    removal = remove_types_and_time(values, cells)
    assert np.square(removal.residuals).sum() == pytest.approx(best.fun, rel=1e-7)
    hat = regressors(best.x) @ np.linalg.pinv(regressors(best.x))
    np.testing.assert_allclose(removal.leverage, hat.diagonal(), atol=1e-4)


def test_the_null_counts_the_planted_components():
    rng, cells = np.random.default_rng(0), complete_embryos([0, 0, 1, 1, 2, 2, 3, 3], 6)
    noise, directions = rng.normal(size=(48, 400)), np.linalg.qr(rng.normal(size=(400, 2)))[0].T
    staged = noise + rng.normal(size=6)[cells.embryos, None]
    for strength, expected in [(0, 0), (12, 2)]:
        values = staged + strength * rng.normal(size=(48, 2)) @ directions
        null = components.permutation_null(
            values, cells, remove_types_and_time, permutations=40, rng=rng
        )
        left = remove_types_and_time(values, cells).residuals
        spectrum = components.singular_values(left)
        np.testing.assert_allclose(spectrum, np.linalg.svd(left, compute_uv=False), atol=1e-4)
        assert (spectrum > null.threshold).sum() == expected
    found = components.principal_components(left, 2)
    assert np.linalg.svd(found @ directions.T, compute_uv=False).min() > 0.85
    assert (found.sum(axis=1) > 0).all()


def test_four_half_embryos_allow_two_components():
    cells = complete_embryos([0, 0, 1], 4)
    removal = remove_types_and_time(np.random.default_rng(0).normal(size=(12, 50)), cells)
    assert components.most_components(removal.leverage, cells, 50) == 2


@given(groups=st.lists(st.integers(0, 3), min_size=1), seed=SEEDS)
def test_a_shuffle_keeps_every_cell_in_its_group(groups, seed):
    order = shuffles.permutation_within(np.array(groups), np.random.default_rng(seed))
    assert sorted(order) == list(range(len(groups)))
    assert np.array(groups)[order].tolist() == groups


def test_the_deviation_sums_squared_z_scores_and_skips_what_is_unmeasured():
    result = shuffles.deviation(np.array([[3, np.nan, 5], [0, np.nan, 5], [0, np.nan, 5]]))
    assert result.observed == pytest.approx(2)
    np.testing.assert_allclose(result.null, [0.5, 0.5])
    assert result.p == pytest.approx(1 / 3)


def p_values(values, cells, rng):
    pcs = components.principal_components(remove_types_and_time(values, cells).residuals, 3)
    data = values, cells, remove_types_and_time, pcs
    tests = [
        shuffles.calibrated_tests(*data, replicates=39, rng=rng),
        shuffles.shuffle_tests(*data, shuffles=39, rng=rng),
    ]
    return [result.p for results in tests for result in results.values()]


def test_every_test_finds_two_types_that_vary_against_each_other():
    rng = np.random.default_rng(0)
    values, _, cells = independent_embryos(rng, embryos=20)
    pattern = np.array([1, -1, 0, 0, 0])[cells.types] * rng.normal(size=20)[cells.embryos]
    assert p_values(values + 0.4 * pattern[:, None], cells, rng) == [1 / 40] * 4


def test_the_calibrated_tests_seldom_find_what_is_absent():
    found = []
    for rng in np.random.default_rng(0).spawn(25):
        values, _, cells = independent_embryos(rng, noise_spread=0.2)
        found.append(p_values(values, cells, rng)[:2])
    assert (np.array(found) <= 0.05).sum(axis=0).max() <= 3


def staged_expression(types, embryos, rng, error):
    """Unit noise in every gene, and a strong staging time outside the two PCs."""
    cells = complete_embryos(types, embryos)
    drift = np.outer(rng.normal(0, 5, embryos)[cells.embryos], [0, 0, 1, 1])
    mean = rng.normal(size=drift.shape) + drift + cells.types[:, None]
    return NoisyCells(mean, np.full_like(mean, error), cells, np.eye(4)[:2])


def test_draws_add_the_error_bars_and_spread_as_the_embryos_do():
    rng = np.random.default_rng(0)
    expression = staged_expression([0, 1], 400, rng, error=0.5)
    draws = np.array([covariance_draw(expression, rng=rng) for _ in range(60)])
    left = remove_types_and_time(expression.mean, expression.cells).residuals
    point = measure(left[:, :2], expression.cells)
    np.testing.assert_allclose(within(average(draws)), within(point) + 0.25 * np.eye(2), atol=0.04)
    assert between(draws)[:, 1].std(axis=0).mean() == pytest.approx(1.25 / 400**0.5, rel=0.2)


def test_the_draws_are_centred_on_the_datas_own_covariances():
    rng = np.random.default_rng(0)
    expression = staged_expression([0, 0, 1], 6, rng, error=0.5)
    np.testing.assert_allclose(
        average(centred_draws(expression, 8, rng=rng)), expression.covariances
    )


def test_the_removal_neither_shrinks_covariances_nor_opposes_the_cells_of_a_type():
    """With six embryos it would take a third of each."""
    rngs = np.random.default_rng(0).spawn(400)
    found = average(np.array([staged_embryos(6, 0.5, rng).covariances for rng in rngs]))
    np.testing.assert_allclose(within(found).mean(axis=0), np.eye(2), atol=0.06)
    np.testing.assert_allclose(between(found).mean(axis=0), [[0.5, 0], [0, 0]], atol=0.06)
    of_one_type = np.equal(*np.triu_indices(4))
    assert between(found)[of_one_type, 1, 1].mean() == pytest.approx(0, abs=0.05)


def test_the_staging_time_takes_no_more_than_its_share_of_an_embryo_wide_mode():
    """The mode is nearly as strong as the drift, so that times read from all genes follow it."""
    cells, kept = complete_embryos([0, 0, 1, 1], 8), []
    for rng in np.random.default_rng(0).spawn(300):
        shared = rng.normal(size=(8, 2))[cells.embryos]
        scores = residuals.restored_scores(shared * [1, 1.3], cells, np.eye(2)[:1])
        kept.append(np.square(scores).mean())
    assert np.mean(kept) == pytest.approx(1, abs=0.1)


@given(seed=SEEDS)
def test_true_types_that_are_pooled_leave_no_difference_within_an_embryo(seed):
    rng, cells = np.random.default_rng(seed), complete_embryos([0, 0, 1, 1, 2], 6)
    pools = Cells(cells.types // 2, cells.embryos, 2)
    levels, drifts = rng.normal(size=(2, 3, 5))[:, cells.types]
    values = levels + drifts * rng.normal(size=6)[cells.embryos, None]
    alike = residuals.alike_within_pools(values, cells, pools)
    assert np.abs(remove_types_and_time(alike, pools).residuals).max() < 1e-6
    np.testing.assert_allclose(alike[cells.types == 2], values[cells.types == 2])


def test_resimulated_data_have_the_models_covariances():
    rng, layout = np.random.default_rng(0), small_layout(1)
    expression = staged_expression(layout.types, 1500, rng, error=0.6)
    shape = rng.normal(0, 0.5, (10, 2))
    covariance = shape @ shape.T + np.eye(10)
    found = resimulate(expression, covariance, layout.types, rng=rng).covariances
    np.testing.assert_allclose(found, plain_type_covariances(layout, covariance), atol=0.17)


def test_a_placement_must_have_room_for_the_cells():
    placement = {"A4.1": "x", "B4.1": "y", "a4.2": "y", "b4.2": "y"}
    fitting, crowded = complete_embryos([0, 0, 1, 1, 1], 3), complete_embryos([0, 0, 0, 1], 3)
    layout = placed_layout(fitting, ["x", "y"], 2, SHAPES[8], placement).layout
    assert layout.sizes.tolist() == [2, 6]
    assert unplaced_layout(fitting, ["x", "y"], 2).layout.sizes.tolist() == [2, 3]
    with pytest.raises(InputError, match="3 cells of type x"):
        placed_layout(crowded, ["x", "y"], 2, SHAPES[8], placement)
    with pytest.raises(InputError, match="use every type"):
        placed_layout(fitting, ["x", "z"], 2, SHAPES[8], placement)
