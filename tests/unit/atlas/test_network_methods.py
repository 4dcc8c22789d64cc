"""The ways to link genes and their stability, against brute force and planted truth."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from embryome.atlas.networks.artefacts import with_shuffled_counts
from embryome.atlas.networks.candidates import candidate_network, resampled_networks
from embryome.atlas.networks.edges import stable_edges
from embryome.atlas.networks.method import recipe_of
from embryome.atlas.networks.methods import denoised
from embryome.atlas.networks.stability import overlaps, own_network
from embryome.errors import InputError
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary

NO_MODEL = SimpleNamespace(device=torch.device("cpu"))
DENOISED = recipe_of("denoised")
PROGRAM = np.r_[np.repeat(np.arange(4), 25), np.full(200, -1)]  # of each gene, or none
CELLS, GENES = np.arange(400), FIRST_GENE + np.arange(len(PROGRAM))
EMBRYOS = CELLS // 50


def tokens_of(counts):
    n_cells, n_genes = counts.shape
    vocabulary = Vocabulary([f"g{gene}" for gene in range(n_genes)], np.ones(n_genes))
    molecules = sparse.csr_matrix(np.pad(counts, ((0, 0), (FIRST_GENE, 0))))
    ids = np.zeros((n_cells, 1), dtype=np.int32)
    return Tokens(ids, np.ones(n_cells, dtype=bool), vocabulary, molecules=molecules)


def planted(seed=0, *, strength=0.6, effects=0):
    """Sparse counts of uneven depth, in which each program's genes rise and fall together."""
    rng = np.random.default_rng(seed)
    activity = np.pad(rng.normal(0, strength, (len(CELLS), 4)), ((0, 0), (0, 1)))
    depths = rng.normal(-1, 0.5, (len(CELLS), 1))
    return tokens_of(rng.poisson(np.exp(activity[:, PROGRAM] + depths + effects)))


def linked(tokens, method="denoised", cells=CELLS):
    return recipe_of(method).build(NO_MODEL, tokens)(cells, GENES, per_gene=5)


def precision(edges):
    return (PROGRAM[edges.targets] == PROGRAM[:, None])[PROGRAM >= 0].mean()


def described(tokens, embryos=EMBRYOS, seed=0):
    method = DENOISED.build(NO_MODEL, tokens)
    network = candidate_network(DENOISED, method, tokens, CELLS, GENES)
    resamples = resampled_networks([method], CELLS, GENES, embryos, resamples=6, seed=seed)
    return own_network(network, resamples, stage="a", edges_per_gene=5, starts=5, hubs=9, seed=seed)


def test_coexpression_keeps_each_genes_highest_correlations():
    counts = np.random.default_rng(0).poisson(2, (40, 15)) * (np.arange(15) < 14)
    method = recipe_of("coexpression").build(NO_MODEL, tokens_of(counts))
    edges = method(np.arange(5, 35), FIRST_GENE + np.arange(2, 15), per_gene=3)
    depths = counts[5:35].sum(axis=1, keepdims=True)
    logs = np.log1p(counts[5:35, 2:14] / depths * np.median(depths))
    expected = np.corrcoef(logs.T) - np.eye(12)
    np.testing.assert_allclose(edges.weights[:-1], -np.sort(-expected)[:, :3], atol=1e-5)
    np.testing.assert_array_equal(edges.targets[:-1, 0], expected.argmax(axis=1))
    assert not edges.weights[-1].any()


def test_denoising_finds_more_planted_edges_in_sparse_counts_than_pearson():
    tokens = planted()
    assert precision(linked(tokens)) > precision(linked(tokens, "coexpression")) > 24 / 299


def test_both_solvers_and_any_order_of_cells_give_one_network(monkeypatch):
    dense = linked(planted())
    reordered = linked(planted(), cells=CELLS[::-1])
    monkeypatch.setattr(denoised, "MOST_CELLS_FOR_DENSE", 0)
    for other in (reordered, linked(planted())):
        np.testing.assert_allclose(other.weights, dense.weights, atol=1e-4)
        assert (other.targets == dense.targets).mean() > 0.99


def test_genes_that_share_only_a_batch_are_not_linked_once_it_is_named():
    batches, is_hit = CELLS % 2, np.arange(len(PROGRAM)) >= 270
    tokens = planted(effects=1.0 * np.outer(batches, is_hit))
    blind, told = linked(tokens), linked(replace(tokens, batches=batches))
    assert is_hit[blind.targets[is_hit]].mean() > 0.8
    assert is_hit[told.targets[is_hit]].mean() < 0.25


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 1000), st.integers(1, 8), st.integers(2, 8))
def test_the_smallest_tables_give_weights_between_0_and_1(seed, n_cells, n_genes):
    tokens = tokens_of(np.random.default_rng(seed).poisson(0.7, (n_cells, n_genes)))
    for name in ("denoised", "coexpression"):
        method = recipe_of(name).build(NO_MODEL, tokens)
        weights = method(CELLS[:n_cells], GENES[:n_genes], per_gene=5).weights
        assert ((weights >= 0) & (weights <= 1 + 1e-5)).all()


def test_a_stage_has_its_own_genes_and_the_panel_those_of_every_stage():
    counts = np.ones((200, 4), dtype=int)
    counts[:100, 1], counts[119:, 2], counts[20:, 3] = 0, 0, 0
    tokens, stages = tokens_of(counts), [CELLS[:100], CELLS[100:200]]
    limits = {"min_cells": 20, "min_occurrences": 1}
    own = [DENOISED.own_genes(tokens, cells, **limits) - FIRST_GENE for cells in stages]
    assert [genes.tolist() for genes in own] == [[0, 2, 3], [0, 1]]
    assert DENOISED.shared_genes(tokens, stages, **limits).tolist() == [FIRST_GENE]


def test_shuffling_keeps_each_genes_counts_in_each_group_and_loses_the_programs():
    tokens, groups = planted(), [CELLS[:150], CELLS[150:]]
    shuffled = with_shuffled_counts(tokens, groups, np.random.default_rng(0))
    for cells in groups:
        before, after = (np.sort(t.counts[cells].toarray(), axis=0) for t in (tokens, shuffled))
        np.testing.assert_array_equal(before, after)
    assert precision(linked(shuffled)) < 2 * 24 / 299


def test_stability_is_the_share_of_halves_that_keep_the_edge():
    tokens, seen = planted(), []
    method = DENOISED.build(NO_MODEL, tokens)

    def by_seed(seed):
        return lambda cells, *rest, **options: (
            seen.append((seed, cells)) or method(cells, *rest, **options)
        )

    methods = [by_seed(0), by_seed(1)]
    resamples = resampled_networks(methods, CELLS, GENES, EMBRYOS, resamples=4, seed=0)
    assert [seed for seed, _ in seen] == [0, 1, 0, 1]
    assert resamples.over == "embryos and 2 training seeds"
    assert all(sorted(np.bincount(EMBRYOS[c], minlength=8)) == [0] * 4 + [50] * 4 for _, c in seen)
    network = candidate_network(DENOISED, method, tokens, CELLS, GENES)
    edges, again = stable_edges(network, resamples, edges_per_gene=5), []
    for _, cells in seen:
        targets = linked(tokens, cells=cells).targets
        again.append({(f"g{gene}", f"g{to}") for gene, own in enumerate(targets) for to in own})
    pairs = zip(edges["source"], edges["target"], strict=True)
    assert edges["stability"].tolist() == [np.mean([p in kept for kept in again]) for p in pairs]


def test_planted_modules_are_found_at_any_seed_and_are_steadier_than_noise():
    first, second = (described(planted(strength=1), seed=seed).modules for seed in (0, 1))
    is_planted = PROGRAM >= 0
    assert adjusted_rand_score(PROGRAM[is_planted], first["module"][is_planted]) > 0.9
    assert adjusted_rand_score(first["module"], second["module"]) > 0.6
    noise = described(planted(strength=0)).modules
    assert first["stability"][is_planted].mean() > 2 * noise["stability"].mean()


def test_a_module_of_one_embryo_is_unsteady_and_halved_cells_say_that_they_are_cells():
    is_hit = np.arange(len(PROGRAM)) >= 270
    tokens = planted(strength=1, effects=2.0 * np.outer(EMBRYOS == 0, is_hit))
    by_embryo, by_cell = described(tokens), described(tokens, np.zeros(len(CELLS)))
    assert {*by_embryo.hubs["resampled"]} == {"embryos"}
    assert {*by_cell.hubs["resampled"]} == {"cells"}
    steady = [found.modules["stability"][is_hit].mean() for found in (by_embryo, by_cell)]
    assert steady[0] < 0.75 * steady[1]


def test_a_half_too_small_for_a_network_counts_against_every_edge():
    assert described(planted(), CELLS == 0).edges["stability"].max() == 0.5


def test_overlaps_are_jaccard_indices():
    found = overlaps(np.array([0, 0, 0, 1, 1]), np.array([1, 1, 0, 0, 0]))
    np.testing.assert_allclose(found, [2 / 3, 2 / 3, 1 / 5, 2 / 3, 2 / 3])


def test_a_method_that_cannot_run_is_refused():
    with pytest.raises(InputError, match="Choose from: attention, blend, coexpression"):
        recipe_of("pearson")
    with pytest.raises(InputError, match="`blend` needs a model that predicts hidden molecules"):
        recipe_of("blend").build(NO_MODEL, planted())
