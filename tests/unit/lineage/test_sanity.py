import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import wrightomega
from threadpoolctl import threadpool_limits

from embryome.errors import InputError
from embryome.lineage.sanity import _solve_cells, normalize
from sanity_peer import assert_matches_peer, poisson_lognormal


@pytest.mark.parametrize(
    ("cells", "genes", "reads_per_gene", "depth_spread"),
    [(448, 30, 300, 0.4), (1500, 40, 0.3, 0.6), (300, 40, 2, 2.0), (3, 60, 20, 0.3)],
    ids=["deep", "sparse UMIs", "very uneven depth", "three cells"],
)
def test_estimates_and_error_bars_match_bonsai(cells, genes, reads_per_gene, depth_spread):
    counts = poisson_lognormal(cells, genes, reads_per_gene, depth_spread, seed=cells)
    assert_matches_peer(normalize(counts), counts)


def test_genes_at_the_extremes_match_bonsai():
    counts = poisson_lognormal(60, 12, 2000, 0.3, seed=0)
    counts[:, :4] = 0
    counts[7, 0], counts[9, 1] = 1, 2_000_000
    counts[:, 2] = counts.sum(axis=1) // 1000  # steadier than Poisson
    counts[::2, 3], counts[11, 3] = 1, 400  # two peaks in the likelihood of its variance
    assert_matches_peer(normalize(counts), counts)


def test_the_vectorised_lambert_function_matches_scipy():
    exponents = np.concatenate([np.linspace(-200, 60, 5000), np.geomspace(60, 1e9, 100)])
    solved = np.empty_like(exponents)
    _solve_cells(exponents, 0.0, solved)
    np.testing.assert_allclose(solved, wrightomega(exponents).real, rtol=1e-8)


def test_storage_and_threads_do_not_change_the_answer():
    counts = poisson_lognormal(12, 600, 3, 0.5, seed=1)
    dense, threaded = normalize(counts), normalize(sparse.csr_matrix(counts), threads=3)
    np.testing.assert_array_equal(dense.mean, threaded.mean)
    np.testing.assert_array_equal(dense.error, threaded.error)


def test_the_threads_of_blas_do_not_change_a_bit():
    counts = poisson_lognormal(438, 300, 1, 0.5, seed=1)
    with threadpool_limits(1):
        one = normalize(counts)
    with threadpool_limits(2):
        two = normalize(counts)
    np.testing.assert_array_equal([one.mean, one.error], [two.mean, two.error])


@given(st.integers(0, 10_000))
def test_reordering_cells_reorders_the_answer(seed):
    counts = poisson_lognormal(15, 8, 5, 1.0, seed=seed)
    order = np.random.default_rng(seed).permutation(len(counts))
    plain, reordered = normalize(counts), normalize(counts[order])
    np.testing.assert_allclose(reordered.mean, plain.mean[order], atol=1e-4)
    assert (plain.error > 0).all()


def test_a_gene_with_no_reads_has_no_estimate():
    result = normalize(np.array([[3, 0, 5], [4, 0, 1]]))
    assert np.isnan(result.mean).tolist() == np.isnan(result.error).tolist() == [[0, 1, 0]] * 2


@pytest.mark.parametrize(
    ("counts", "message"),
    [([[1, -1], [2, 2]], "negative"), ([[1, np.nan], [2, 2]], "missing"), ([[0], [2]], "no reads")],
)
def test_bad_counts_are_refused(counts, message):
    with pytest.raises(InputError, match=message):
        normalize(np.array(counts))
