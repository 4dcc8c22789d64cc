"""The controls' samples and networks, against brute force and planted truth."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from embryome.atlas import balance
from embryome.atlas.networks.artefacts import RankProximity
from embryome.atlas.networks.attention import attention_sums
from embryome.atlas.networks.known import known_pairs, known_share
from embryome.atlas.networks.measures import figure_measures, rewired
from embryome.atlas.networks.samples import DrawnNetwork
from embryome.atlas.networks.shares import remembering
from embryome.model.encoder import GENE_EMBEDDINGS
from embryome.model.neighbours import is_predicted, random_folds
from tiny_atlas import tiny_atlas, tiny_model


@given(st.integers(0, 1000), st.integers(1, 40))
def test_thinning_leaves_exactly_the_depth_or_nothing(seed, depth):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.uniform(0, 4, (10, 1)), (10, 12)) * (rng.random((10, 1)) < 0.8)
    given_counts = sparse.csr_matrix(counts)
    thinned = balance.thin(given_counts, depth, rng=rng).toarray()
    assert (thinned <= counts).all()
    np.testing.assert_array_equal(thinned.sum(axis=1), depth * (counts.sum(axis=1) >= depth))
    np.testing.assert_array_equal(given_counts.toarray(), counts)


def test_thinned_deep_cells_look_like_shallow_ones():
    rng, shares = np.random.default_rng(0), np.array([0.7, 0.25, 0.04, 0.01])
    deep = sparse.csr_matrix(rng.multinomial(5000, shares, size=3000))
    thinned = balance.thin(deep, 50, rng=rng).toarray()
    np.testing.assert_allclose((thinned == 0).mean(axis=0), (1 - shares) ** 50, atol=0.03)


def test_the_common_depth_comes_from_the_shallowest_group():
    totals = np.concatenate([np.arange(1000, 2001), np.arange(100, 201)])
    assert balance.common_depth(totals, (totals < 500).astype(int), quantile=0.1) == 110


def test_raised_medians_keep_their_order():
    raised = balance.medians_at_depth(np.array([1e-5, 1e-4, 1e-2]), 1000)
    assert (np.diff(raised) > 0).all()
    np.testing.assert_allclose(raised, [1e-3, 1e-3, 1e-2], rtol=1e-5)


@pytest.mark.parametrize(
    ("poorest", "expected"),
    [([100, 90, 80, 70, 2], 70), ([400, 300, 25], 25), ([147, 142, 3, 2], 142), ([5000] * 4, 1000)],
)
def test_a_tiny_embryo_does_not_set_every_embryos_share(poorest, expected):
    assert balance.fewest_cells([np.array(poorest), np.full(9, 9000)], most=1000) == expected


def test_draws_keep_to_their_stage_unless_they_are_permuted():
    stages, rng = np.repeat([0, 1, 2], [6, 5, 12]), np.random.default_rng(0)
    for permuted in (False, True):
        draws = balance.draw_embryos(stages, draws=30, permuted=permuted, rng=rng)
        assert draws.shape == (30, 3, 3)
        assert all(len(np.unique(draw)) == 9 for draw in draws)
        assert (stages[draws] == np.arange(3)[:, None]).all() != permuted


@given(st.integers(0, 1000))
def test_the_stages_of_a_draw_share_their_cells_among_embryos_alike(seed):
    rng, stages = np.random.default_rng(seed), np.repeat([0, 1, 2], 6)
    owners = np.repeat(np.arange(18), sizes := rng.integers(5, 60, 18))
    pools = [np.flatnonzero(owners == embryo) for embryo in range(18)]
    embryos = balance.draw_embryos(stages, draws=8, permuted=False, rng=rng)
    total = int(np.sort(balance.matched_sizes(embryos, sizes).sum(axis=1))[3])
    draws = balance.cells_of_draws(embryos, pools, total=total, draws=5, rng=rng)
    assert draws.shape == (5, 3, total)
    assert (stages[owners[draws]] == np.arange(3)[:, None]).all()
    for draw in draws:
        assert len(np.unique(draw)) == draw.size
        assert len({tuple(np.sort(np.bincount(owners[own], minlength=18))) for own in draw}) == 1


@pytest.mark.parametrize(("room", "stored"), [(1e9, 30), (0, 0)])
def test_a_cells_attention_is_computed_once_and_gives_the_same_sums(room, stored):
    encoder, tokens = tiny_model().encoder(), tiny_model().tokenize(tiny_atlas()[:30])
    ids = np.where(np.arange(48) < np.arange(19, 49)[:, None], tokens.ids, 0)
    genes, saving = np.arange(2, encoder.vocabulary_size), remembering(encoder)
    saving.shares.room = room
    for cells in (np.arange(20), np.arange(10, 30), np.arange(0, 30, 2)):
        found, expected = (
            attention_sums(each, ids, cells, genes, levels=tokens.levels, batch_size=7)
            for each in (saving, encoder)
        )
        np.testing.assert_allclose(found, expected, atol=1e-6)
    assert len(saving.shares.offsets) == stored
    assert saving.shares.file.seek(0, 2) == 4 * np.square(np.arange(19, 49)[:stored]).sum()


def test_rank_proximity_equals_a_loop_over_cells():
    ids = np.array([[2, 5, 3, 4], [4, 2, 0, 0], [3, 0, 0, 0]])
    expected = np.zeros((6, 6))
    for cell in ids:
        genes = cell[cell > 0]
        nearness = 1 / (1 + np.abs(np.subtract.outer(*[np.arange(len(genes))] * 2)))
        expected[np.ix_(genes, genes)] += nearness / nearness.sum(axis=1, keepdims=True)
    stand_in = RankProximity({GENE_EMBEDDINGS: torch.zeros(6, 1)}, 2, 1)
    sums = attention_sums(stand_in, ids, np.arange(3), np.arange(2, 6))
    np.testing.assert_allclose(sums, expected[2:, 2:], atol=1e-6)


def modules_of_twenty(rng):
    source = np.repeat(np.arange(200), 5)
    steps = np.concatenate([1 + rng.permutation(19)[:5] for _ in range(200)])
    return source, source // 20 * 20 + (source + steps) % 20


def test_rewiring_keeps_the_degrees_and_loses_the_modules():
    rng = np.random.default_rng(0)
    source, target = modules_of_twenty(rng)
    swapped = rewired(source, target, rng=rng)
    np.testing.assert_array_equal(np.bincount(swapped), np.bincount(target))
    assert (swapped != source).all()
    assert len(set(zip(source, swapped, strict=True))) == len(source)
    network = DrawnNetwork("", 0, 0, 200, 1000, np.arange(200), source, target, np.ones(1000))
    before, after = (
        figure_measures(network._replace(target=ends), starts=1, min_tail=500, rng=rng)
        for ends in (target, swapped)
    )
    assert before["cross_module_weight"] == 0
    assert after["cross_module_weight"] > 0.4


def test_known_edges_are_scored_either_way_round_and_only_for_known_genes():
    known = known_pairs(np.array([0, 0, 1, 3]), np.array([1, 2, 0, 3]), size=5)
    found = known_share(np.array([0, 0, 2, 3, 4]), np.array([1, 4, 0, 0, 1]), known)
    assert found == pytest.approx({"precision": 2 / 3, "chance": (2 + 2 + 1) / 3 / 4})
    assert np.isnan(known_share(np.array([4]), np.array([0]), known)["precision"])


def test_a_batch_effect_predicts_time_only_if_an_embryos_own_cells_may_vote():
    rng, embryos = np.random.default_rng(0), np.repeat(np.arange(24), 20)
    points = 100 + rng.normal(size=(24, 30))[embryos] + 0.1 * rng.normal(size=(480, 30))
    times = embryos // 4
    assert is_predicted(points, times, random_folds(480, rng=rng), neighbours=5).mean() == 1
    assert is_predicted(points, times, embryos, neighbours=5).mean() < 0.4
    assert np.isnan(is_predicted(points, times, 0 * embryos, neighbours=5)).all()
