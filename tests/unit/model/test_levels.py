"""The default task's tokens and its dealing of molecules, against brute force."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import stats
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from embryome.model import levels, tokenizer
from embryome.model.dealing import deal, target_shares
from embryome.model.gene_axes import gene_axes
from embryome.model.tokenizer import Tokenizer
from embryome.model.tokens import FIRST_GENE, Vocabulary
from embryome.store.tokens import read_vocabulary, write_encoding

GENES = [f"g{gene}" for gene in range(12)]
COUNTS = arrays(np.int64, (5, 12), elements=st.sampled_from([0, 0, 0, 1, 2, 5, 63, 64, 9_000_000]))
WEIGHTS = arrays(float, 12, elements=st.sampled_from([1e-15, 0.0123, 0.3, 0.301, 1]))


def level(count, highest=31):
    return min(highest, (int(count) ** 2).bit_length())


def encoded(counts, vocabulary, genes=GENES, max_tokens=8):
    encoder = Tokenizer(vocabulary, genes, max_tokens=max_tokens)
    return encoder.whole([csr_matrix(counts)], np.ones(len(counts), dtype=bool))


def test_a_level_is_one_more_than_twice_the_log_of_the_count():
    counts = np.arange(1, 70_000)
    expected = np.minimum(31, 1 + np.floor(2 * np.log2(counts)))
    np.testing.assert_array_equal(levels.count_levels(counts, highest=31), expected)


@given(COUNTS, WEIGHTS, st.sampled_from([8, 12, 40]), st.permutations(range(12)))
def test_tokens_equal_brute_force_in_any_order_of_columns(counts, weights, max_tokens, order):
    vocabulary, shuffled = Vocabulary(GENES, np.ones(12), weights), [GENES[at] for at in order]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(levels, "CELLS_AT_ONCE", 2)
        tokens = encoded(counts[:, order], vocabulary, shuffled, max_tokens)
    for row, ids, places in zip(counts, tokens.ids, tokens.levels, strict=True):
        ranked = sorted((-weights[at] * math.log1p(row[at]), at) for at in np.flatnonzero(row))
        genes = [at for _, at in ranked[:max_tokens]]
        padding = [0] * (max_tokens - len(genes))
        assert ids.tolist() == [FIRST_GENE + at for at in genes] + padding
        assert (
            places.tolist() == [level(row[at], min(31, max_tokens - 1)) for at in genes] + padding
        )
    np.testing.assert_array_equal(tokens.counts.toarray()[:, FIRST_GENE:], counts)
    np.testing.assert_array_equal(tokens.kept, counts.any(axis=1))


def test_weights_survive_being_text_even_in_a_spreadsheet(molecules, tmp_path):
    weights = molecules.vocabulary.weights
    write_encoding(tmp_path, molecules.vocabulary, max_tokens=8)
    np.testing.assert_array_equal(read_vocabulary(tmp_path).weights, weights)
    assert [float(f"{weight:.2E}") for weight in weights] == weights.tolist()


def test_weights_do_not_depend_on_the_threads():
    counts, weights = csr_matrix(np.random.default_rng(0).poisson(0.05, (600, 4000))), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            axes = gene_axes(counts, np.arange(600), rank=32, rng=np.random.default_rng(0))
        weights.append(levels.token_weights(axes))
    np.testing.assert_array_equal(*weights)


def test_a_huge_atlas_learns_from_the_cells_whose_counts_it_keeps(monkeypatch):
    monkeypatch.setattr(tokenizer, "MOST_CELLS_WITH_COUNTS", 7)
    counts = np.random.default_rng(0).poisson(2, (30, 12))
    tokens = encoded(counts, Vocabulary(GENES, np.ones(12), np.ones(12)))
    cells = tokens.learnable
    assert (tokens.kept.sum(), len(cells)) == (30, 7)
    np.testing.assert_array_equal(tokens.counts[cells].toarray()[:, FIRST_GENE:], counts[cells])


@given(COUNTS, st.none() | arrays(float, 5, elements=st.floats(0, 1)))
def test_dealing_loses_no_molecule_and_leaves_the_counts_alone(counts, shares):
    whole = csr_matrix(counts)
    seen, hidden = deal(whole, np.random.default_rng(0), shares)
    np.testing.assert_array_equal((seen + hidden).toarray(), counts)
    np.testing.assert_array_equal(whole.toarray(), counts)
    assert all((half.data > 0).all() for half in (seen, hidden))
    logs = np.log1p(hidden.toarray())
    expected = logs / np.maximum(logs.sum(axis=1, keepdims=True), 1e-9)
    np.testing.assert_allclose(target_shares(hidden).toarray(), expected, rtol=1e-5)


@pytest.mark.parametrize("count", [1, 2, 7, 62, 63, 64, 1000])
@pytest.mark.parametrize("share", [None, 0.3])
def test_dealing_is_binomial(count, share):
    draws, rng = 50_000, np.random.default_rng(count)
    shares = share and np.tile([share, 1], draws)
    counts = np.full((draws * (2 if share else 1), 2), count)
    seen = deal(csr_matrix(counts), rng, shares).seen.toarray()
    if share:
        assert (seen[1::2] == count).all()
        seen = seen[::2]
    found = np.bincount(seen[:, 0], minlength=count + 1).cumsum() / draws
    distance = np.abs(found - stats.binom.cdf(np.arange(count + 1), count, share or 0.5)).max()
    assert distance < stats.kstwo.isf(0.001, draws)
    assert abs(np.corrcoef(seen.T)[0, 1]) < 4 / math.sqrt(draws)
