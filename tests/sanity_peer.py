"""Counts to normalise, and an independent implementation of Sanity to compare with."""

import bonsai_rs
import numpy as np


def poisson_lognormal(cells, genes, reads_per_gene, depth_spread, *, seed):
    """No cell and no gene is empty."""
    rng = np.random.default_rng(seed)
    levels = rng.lognormal(0, 1.5, genes)
    rates = reads_per_gene * levels / levels.mean() * rng.lognormal(0, depth_spread, (cells, 1))
    counts = rng.poisson(rates * rng.lognormal(0, rng.uniform(0.1, 1.2, genes), (cells, genes)))
    counts = counts[counts.any(axis=1)]
    return counts[:, counts.any(axis=0)]


def peer_posterior(counts, genes=slice(None)):
    """bonsai gives the errors of a gene's mean and of each cell's difference from it apart."""
    totals = counts.sum(axis=1).astype(float)
    peer = bonsai_rs.sanity(counts[:, genes], cell_totals=totals, dtype=np.float64)
    return peer.log_transcription_quotients, np.hypot(peer.error_bars, peer.mean_log_quotient_error)


def assert_matches_peer(ours, counts, genes=slice(None)):
    mean, error = peer_posterior(counts, genes)
    np.testing.assert_allclose(ours.mean[:, genes], mean, rtol=0, atol=1e-3)
    np.testing.assert_allclose(ours.error[:, genes], error, rtol=0, atol=1e-3)
