"""Embeddings, attention and perturbations against the stock model, run on one cell at a time."""

import numpy as np
import pytest
import torch

from embryome.atlas.networks import attention
from embryome.atlas.networks.edges import prune
from embryome.atlas.perturbation import impact as perturbation
from embryome.model import masked_tokens
from embryome.model.embeddings import cell_embeddings, gene_embeddings
from embryome.model.encoder import Encoder
from embryome.model.masking import mask_tokens
from embryome.model.tokens import MASK

LAYOUTS = [(1, 0), (5, 0), (64, 3)]  # batch size, and columns of padding to add


@torch.no_grad()
def alone(model, row):
    ids = torch.tensor(row[row > 0]).long()[None]
    return model(ids, output_hidden_states=True, output_attentions=True)


def penultimate(model, row):
    return alone(model, row).hidden_states[-2][0].double()


def plain_attention_sums(model, ids):
    sums = np.zeros((42, 42))
    for row in ids:
        mean = torch.cat(alone(model, row).attentions).mean(dim=(0, 1)).numpy()
        for query, source in enumerate(row[row > 0]):
            for key, target in enumerate(row[row > 0]):
                sums[source, target] += mean[query, key]
    return sums


def test_embeddings_match_whatever_the_batch_and_padding(stock, ragged):
    encoder, expected = Encoder.of(stock), [penultimate(stock, row) for row in ragged]
    for batch_size, padding in LAYOUTS:
        ids = np.pad(ragged, [(0, 1), (0, padding)])
        *means, empty = cell_embeddings(encoder, ids, batch_size=batch_size)
        np.testing.assert_allclose(means, [genes.mean(dim=0) for genes in expected], atol=1e-5)
        assert np.isnan(empty).all()
    for batch in gene_embeddings(encoder, ragged, np.array([9, 2, 20]), batch_size=2):
        for cell, hidden, mask in zip(batch.cells, batch.hidden, batch.mask, strict=True):
            np.testing.assert_allclose(hidden[mask], expected[cell], atol=1e-5)


def test_attention_sums_match_whatever_the_batch_and_padding(stock, ragged):
    cells, genes = np.arange(3, 25), np.array([30, 4, 5, 41, *range(8, 25)])
    expected = plain_attention_sums(stock, ragged[cells])[np.ix_(genes, genes)]
    for batch_size, padding in LAYOUTS:
        ids = np.pad(ragged, [(0, 0), (0, padding)])
        sums = attention.attention_sums(Encoder.of(stock), ids, cells, genes, batch_size=batch_size)
        np.testing.assert_allclose(sums, expected, atol=1e-5)


def test_threads_share_out_the_batches_and_change_nothing(stock, ragged, monkeypatch):
    monkeypatch.setattr(Encoder, "batch_size", lambda *_: 2)
    before, encoder, answers = torch.get_num_threads(), Encoder.of(stock), []
    cells = np.flatnonzero(ragged[:, 1])
    for threads in (1, 3):
        torch.set_num_threads(threads)
        sums = attention.attention_sums(encoder, ragged, cells, np.arange(2, 42))
        impacts = perturbation.impacts(encoder, ragged, cells, [np.array([0])] * len(cells))
        answers.append((cell_embeddings(encoder, ragged), sums.numpy(), impacts))
        assert torch.get_num_threads() == threads
    torch.set_num_threads(before)
    np.testing.assert_equal(*answers)


def test_mixed_precision_stays_close(stock, ragged):
    exact, mixed = Encoder.of(stock), Encoder.of(stock, mixed_precision=True)
    cells, genes = np.arange(len(ragged)), np.arange(2, 42)
    for measure in (
        lambda encoder: cell_embeddings(encoder, ragged),
        lambda encoder: attention.attention_sums(encoder, ragged, cells, genes).numpy(),
    ):
        error = np.linalg.norm(measure(mixed) - measure(exact))
        assert 0 < error < 0.02 * np.linalg.norm(measure(exact))


def test_the_network_is_normalised_by_source_and_pruned(stock, ragged, monkeypatch):
    monkeypatch.setattr(attention, "ROWS_PER_BLOCK", 7)
    cells, genes = np.arange(6), np.arange(2, 42)
    counts = np.array([np.sum(ragged[cells] == gene) for gene in genes])
    weights = plain_attention_sums(stock, ragged[cells])[2:, 2:] / np.maximum(counts, 1)[:, None]
    np.fill_diagonal(weights, 0)
    edges = attention.attention_network(Encoder.of(stock), ragged, cells, genes, per_gene=50)
    assert edges.n_edges == np.count_nonzero(weights)
    np.testing.assert_allclose(edges.sent, weights.sum(axis=1), atol=1e-5)
    np.testing.assert_allclose(edges.received, weights.sum(axis=0), atol=1e-5)
    sources, targets, kept = prune(edges.targets, edges.weights, per_gene=5)
    strongest = {(s, t) for s, row in enumerate(weights) for t in np.argsort(-row)[:5] if row[t]}
    assert set(zip(sources, targets, strict=True)) == strongest
    np.testing.assert_allclose(kept, weights[sources, targets], atol=1e-5)


def test_masking_nothing_has_no_impact(stock, ragged):
    cells = np.arange(len(ragged))
    impacts = perturbation.impacts(Encoder.of(stock), ragged, cells, [cells[:0]] * len(cells))
    assert impacts == pytest.approx(np.zeros(len(cells)), abs=1e-12)


def test_impacts_equal_brute_force(stock, ragged, monkeypatch):
    monkeypatch.setattr(Encoder, "batch_size", lambda *_: 3)
    rng, lengths = np.random.default_rng(0), np.count_nonzero(ragged, axis=1)
    cells = rng.choice(np.flatnonzero(lengths > 3), 25)
    masks = [rng.permutation(lengths[cell])[: rng.integers(1, 4)] for cell in cells]
    expected = np.full((len(cells), 42), np.nan)
    for distances, row, mask in zip(expected, ragged[cells], masks, strict=True):
        seen = row.copy()
        seen[mask] = MASK
        cosines = torch.cosine_similarity(penultimate(stock, row), penultimate(stock, seen))
        distances[row[row > 0]] = 1 - cosines.numpy()
        distances[row[mask]] = np.nan

    encoder = Encoder.of(stock)
    impacts = perturbation.impacts(encoder, ragged, cells, masks)
    np.testing.assert_allclose(impacts, np.nanmean(expected, axis=1), rtol=1e-3)


def test_bands_and_slots_that_fit_a_card_change_nothing(stock, ragged, monkeypatch):
    encoder, cells, genes = Encoder.of(stock), np.arange(len(ragged)), np.arange(3, 40)
    masked = mask_tokens(ragged, share=0.3, vocabulary_size=42, rng=np.random.default_rng(0))

    def answers():
        edges = attention.attention_network(encoder, ragged, cells, genes, per_gene=5)
        return *vars(edges).values(), masked_tokens.token_losses(encoder, masked)

    whole = answers()
    monkeypatch.setattr(attention, "rows_held", lambda *_, **__: 10)
    monkeypatch.setattr(masked_tokens, "rows_per_batch", lambda *_, **__: 3)
    for in_parts, expected in zip(answers(), whole, strict=True):
        np.testing.assert_allclose(in_parts, expected, rtol=1e-5)
