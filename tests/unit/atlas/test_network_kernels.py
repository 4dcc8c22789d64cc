"""The kernels behind the networks, against plain linear algebra."""

from unittest import mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from embryome.atlas.networks import strongest_products
from embryome.atlas.networks.attention import strongest_edges
from embryome.atlas.networks.log_counts import LogCounts
from embryome.model.leading_axes import leading_axes


@given(st.integers(2, 40), st.integers(1, 8), st.integers(1, 20), st.integers(0, 99))
def test_the_strongest_products_are_those_of_the_whole_table(genes, per_gene, tile, seed):
    vectors = np.random.default_rng(seed).standard_normal((genes, 4), np.float32)
    with mock.patch.object(strongest_products, "TILE", tile):
        found = strongest_products.strongest_products(vectors, per_gene=per_gene)
    table = torch.from_numpy(vectors @ vectors.T).clamp(min=0)
    expected = strongest_edges(table, np.ones(genes, int), per_gene=per_gene)
    assert found.n_edges == expected.n_edges
    assert (found.targets == expected.targets)[expected.weights > 0].all()
    for name in ("weights", "sent", "received"):
        np.testing.assert_allclose(getattr(found, name), getattr(expected, name), atol=1e-4)


@given(st.integers(1, 40), st.integers(0, 99))
def test_products_with_log_counts_are_those_of_a_dense_copy(columns, seed):
    rng = np.random.default_rng(seed)
    counts = (rng.poisson(0.5, (30, 20)) * rng.integers(1, 900, 20)).astype(np.int32)
    cells, genes = rng.permutation(30)[:12], rng.permutation(20)[:9]
    logs, dense = LogCounts(sparse.csr_matrix(counts)), np.log1p(counts[cells][:, genes])
    by_gene, by_cell = (rng.standard_normal((n, columns), np.float32) for n in (9, 12))
    np.testing.assert_allclose(logs.over_genes(cells, genes, by_gene), dense @ by_gene, atol=1e-4)
    squares = logs.over_cells(cells, genes, by_cell, power=2)
    np.testing.assert_allclose(squares, dense.T**2 @ by_cell, atol=1e-3)


@pytest.mark.parametrize(("genes", "rank"), [(900, 60), (30, 16), (3, 2)])
def test_the_leading_axes_are_the_eigenvectors_even_of_few_genes(genes, rank):
    rng = np.random.default_rng(0)
    data = rng.standard_normal((700, genes), np.float32)
    data[:, :2] *= [30, 10]
    values, axes = leading_axes(lambda block: data @ (data.T @ block), len(data), rank)
    expected, sizes, _ = np.linalg.svd(data.astype(float), full_matrices=False)
    np.testing.assert_allclose(values[::-1], sizes[:rank] ** 2, rtol=1e-3)
    np.testing.assert_allclose(np.abs(axes[:, ::-1].T @ expected).diagonal()[:2], 1, atol=1e-4)
