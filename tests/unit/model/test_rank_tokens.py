from fractions import Fraction
from statistics import median

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_matrix

from embryome.model.ranking import nonzero_medians, rank_tokens
from embryome.model.tokens import PAD, shared_tokens

count_tables = arrays(
    np.int64,
    array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=20),
    elements=st.sampled_from([0, 0, 0, 1, 1, 2, 3, 50, 10**11]),
    fill=st.nothing(),
)


def dense_shares(counts):
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def dense_medians(counts):
    columns = dense_shares(counts).T
    return np.array([np.median(gene[gene > 0]) if gene.any() else np.nan for gene in columns])


@given(count_tables, st.integers(1, 4))
def test_streamed_medians_are_exact(counts, n_blocks):
    blocks = [csr_matrix(block) for block in np.array_split(counts, n_blocks)]
    medians = nonzero_medians(lambda: blocks, n_genes=counts.shape[1])
    np.testing.assert_array_equal(medians, dense_medians(counts))


@given(count_tables, st.integers(1, 12), st.integers(0, 100))
def test_tokens_equal_a_sort_in_exact_fractions_whatever_the_last_bits(counts, max_tokens, seed):
    counts, rng = np.minimum(counts, 63), np.random.default_rng(seed)
    shares = [[Fraction(int(count), max(int(row.sum()), 1)) for count in row] for row in counts]
    exact = [median([s for s in gene if s] or [1]) for gene in zip(*shares, strict=True)]
    medians = dense_medians(counts)
    tokens = rng.permutation(counts.shape[1]) + 2
    tokens[(tokens % 5 == 0) | np.isnan(medians)] = PAD
    medians *= 1 + rng.uniform(-1e-12, 1e-12, len(medians))
    ids = rank_tokens(csr_matrix(counts), tokens, medians, max_tokens=max_tokens)
    for row, of_cell in zip(ids, shares, strict=True):
        genes = zip(of_cell, exact, tokens, strict=True)
        ranked = sorted((-share / middle, t) for share, middle, t in genes if share and t != PAD)
        expected = [token for _, token in ranked] + [PAD] * max_tokens
        assert row.tolist() == expected[:max_tokens]


def test_a_stored_zero_is_no_expression():
    counts = csr_matrix(([0, 3, 1, 1], [0, 1, 0, 1], [0, 2, 4]))
    medians = nonzero_medians(lambda: [counts], n_genes=2)
    assert medians.tolist() == [0.5, 0.75]
    assert rank_tokens(counts, np.array([2, 3]), medians, max_tokens=2).tolist() == [[3, 0], [2, 3]]


def test_shared_tokens_occur_often_enough_in_every_group():
    ids = np.array([[2, 3, 4], [3, 4, 0], [3, 2, 5], [3, 0, 0]])
    groups = [np.array([0, 1]), np.array([2, 3])]
    assert shared_tokens(ids, groups, vocabulary_size=6).tolist() == [2, 3]
    assert shared_tokens(ids, groups, vocabulary_size=6, min_occurrences=2).tolist() == [3]
