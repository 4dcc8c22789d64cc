from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import LinearSVC

from embryome.lineage.types.consensus import (
    agreement,
    ambiguous_share,
    most_typical,
    shap_importance,
)
from embryome.lineage.types.constrained import EmbryoPlaces, cluster
from embryome.lineage.types.gene_votes import (
    count_votes,
    deal,
    elect_genes,
    most_variable,
    noise_scale,
)


def complete(embryos, places, copies):
    return EmbryoPlaces.of(np.repeat(np.arange(embryos), places), places=places, copies=copies)


def sum_of_squares(values, labels):
    return sum(values[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))


@given(st.integers(0, 10_000), st.sampled_from([1, 2]), st.integers(2, 5))
def test_clusters_keep_to_their_room_and_no_swap_or_move_helps(seed, copies, blastomeres):
    rng = np.random.default_rng(seed)
    layout = complete(3, copies * blastomeres, copies)
    values = rng.normal(size=(layout.starts[-1], 2))
    present = (rng.random(len(values)) < 0.8) | (layout.embryos == 0)
    found = cluster(values, layout, most=blastomeres, rng=rng, present=present)
    assert (found.labels[:, ~present] == -1).all()
    values, embryos = values[present], layout.embryos[present]
    for count, (labels, rooms) in enumerate(zip(found.labels, found.rooms, strict=True), start=2):
        labels, taken = labels[present], np.zeros((3, len(rooms)), int)
        np.add.at(taken, (embryos, labels), 1)
        assert (taken <= rooms).all()
        assert (rooms.sum(), np.count_nonzero(rooms)) == (layout.places, count)
        assert not (rooms % copies).any()
        least = sum_of_squares(values, labels) - 1e-7
        for pair in map(list, combinations(range(len(values)), 2)):
            if embryos[pair[0]] == embryos[pair[1]]:
                swapped = labels.copy()
                swapped[pair] = labels[pair[::-1]]
                assert sum_of_squares(values, swapped) >= least
        for cell, away in zip(*np.nonzero((taken < rooms)[embryos]), strict=True):
            moved = np.where(np.arange(len(labels)) == cell, away, labels)
            assert sum_of_squares(values, moved) >= least


def test_it_finds_the_best_of_all_splits_despite_embryo_offsets():
    rng, layout = np.random.default_rng(0), complete(4, 4, 2)
    values = rng.normal(0, 0.5, (16, 2)) + np.tile([0, 0, 2, 2], 4)[:, None]
    values += rng.normal(0, 5, (4, 2))[layout.embryos]
    halves = [np.isin(range(4), pair).astype(int) for pair in combinations(range(4), 2)]
    best = min(sum_of_squares(values, np.concatenate(way)) for way in product(halves, repeat=4))
    labels = cluster(values, layout, most=2, rng=rng).labels[0]
    assert sum_of_squares(values, labels) == pytest.approx(best)


@pytest.mark.parametrize("embryos", [[0, 1, 0], [0, 0, 0]])
def test_unsorted_or_overfull_embryos_are_refused(embryos):
    with pytest.raises(ValueError, match="sorted by embryo, at most 2"):
        EmbryoPlaces.of(np.array(embryos), places=2, copies=1)


def test_a_vote_goes_to_the_leading_gene_of_an_l1_svm():
    rng, layout = np.random.default_rng(0), complete(14, 4, 2)
    centred = layout.centre(rng.normal(size=(56, 40)) * rng.uniform(0.5, 2.5, 40))
    agreed = []
    for dealt in deal(layout, 100, rng):
        svm = LinearSVC(penalty="l1", C=0.02, dual=False, random_state=0).fit(centred, dealt)
        if svm.coef_.any():
            vote = count_votes(centred, dealt[None], 2).argmax()
            agreed.append(vote == np.abs(svm.coef_).argmax())
    assert len(agreed) > 50
    assert np.mean(agreed) > 0.8


def test_votes_equal_a_plain_loop_with_incomplete_embryos():
    rng = np.random.default_rng(1)
    layout = EmbryoPlaces.of(np.repeat([0, 1, 2], [8, 5, 7]), places=8, copies=2)
    centred, dealt, votes = rng.normal(size=(20, 9)), deal(layout, 300, rng), np.zeros(9, int)
    for trial in dealt:
        assert np.bincount(4 * layout.embryos + trial).max() <= 2
        for a, b in combinations(range(4), 2):
            votes[abs(centred[trial == a].sum(0) - centred[trial == b].sum(0)).argmax()] += 1
    np.testing.assert_array_equal(count_votes(centred, dealt, 4), votes)


def test_a_strong_marker_outvotes_weak_genes_that_scatter_more():
    rng, layout = np.random.default_rng(2), complete(4, 8, 1)
    mean = np.hstack([rng.normal(-8, 0.2, (32, 900)), rng.normal(-16, 1.5, (32, 900))])
    mean[::2, 0] += 2
    assert most_variable(layout.centre(mean), 1) != [0]
    centred = layout.centre(mean / noise_scale(mean, np.zeros_like(mean), layout))
    assert elect_genes(centred, layout, trials=200, count=1, rng=rng)[0] == [0]


def test_pac_and_the_typical_run_equal_their_definitions():
    rng = np.random.default_rng(3)
    runs = np.where(rng.random((23, 12)) < 0.2, rng.integers(0, 3, (23, 12)), np.arange(12) % 3)
    together = runs[:, :, None] == runs[:, None]
    disagreements = [(together != run).sum() for run in together]
    assert disagreements[most_typical(runs)] == min(disagreements)

    runs[rng.random(runs.shape) < 0.1] = -1
    shares = [
        np.mean([run[a] == run[b] for run in runs if min(run[a], run[b]) >= 0])
        for a, b in combinations(range(12), 2)
    ]
    assert ambiguous_share(runs) == pytest.approx(np.mean([0.1 < s < 0.9 for s in shares]))


def test_confidence_ignores_cluster_numbers_and_absences():
    runs = np.array([[0, 0, 0, 1, 1], [1, 1, 1, 0, 0], [1, 1, 0, 0, 0], [0, -1, -1, 1, 1]])
    np.testing.assert_allclose(agreement(runs, runs[0]), [1, 1, 2 / 3, 1, 1])


def test_importance_equals_shapley_values_by_enumeration():
    rng, labels = np.random.default_rng(4), np.arange(12) % 3
    values = rng.normal(size=(12, 2)) + labels[:, None] * [2, 0.5]
    centres = np.array([values[labels == k].mean(axis=0) for k in range(3)])

    def payoff(cell, known):
        scores = -np.square(np.where(known, cell, values)[:, None] - centres).sum(axis=2)
        return (scores - scores.mean(axis=1, keepdims=True)).mean(axis=0)

    def shapley(cell, own):
        alone = payoff(cell, own) - payoff(cell, [False, False])
        return (alone + payoff(cell, [True, True]) - payoff(cell, ~own)) / 2

    sizes = [
        np.abs([shapley(cell, own) for cell in values]).mean() for own in np.eye(2, dtype=bool)
    ]
    np.testing.assert_allclose(shap_importance(values, labels), sizes / np.sum(sizes))
