"""Rank value encoding, streamed over blocks of cells."""

from collections.abc import Callable, Iterable

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.model.tokens import PAD

# A positive float's leading bits grow with it, so they make bins: 16 for each power of two.
BIN_SHIFT = 48
N_BINS = 512
LOWEST_BIN = (int(np.float64(1).view(np.int64)) >> BIN_SHIFT) - (N_BINS - 1)
# Scores this close are tied. Rounding, and a trip through a text file, move a median by far less.
TIED = 1 - 1e-11


def shares(counts: csr_matrix) -> Floats:
    """Each stored count divided by its cell's total."""
    values = counts.data.astype(np.float64)
    sizes = np.diff(counts.indptr)
    totals = np.add.reduceat(values, counts.indptr[:-1][sizes > 0])
    values /= np.repeat(np.where(totals > 0, totals, 1), sizes[sizes > 0])
    return values


def binned_shares(counts: csr_matrix) -> tuple[Floats, Ints, Ints]:
    """The share, gene and bin of every count above zero."""
    values, genes = shares(counts), counts.indices
    if not values.all():
        values, genes = values[values > 0], genes[values > 0]
    bins = (values.view(np.int64) >> BIN_SHIFT) - LOWEST_BIN
    return values, genes, np.maximum(bins, 0, out=bins)


def nonzero_medians(blocks: Callable[[], Iterable[csr_matrix]], *, n_genes: int) -> Floats:
    """Each gene's exact median share over the cells that express it, or NaN if none does.

    One pass finds the bins that hold each median, and a second keeps only their values.
    """
    histogram = np.zeros(n_genes * N_BINS, dtype=np.int32)
    for block in blocks():
        _, genes, bins = binned_shares(block)
        np.add.at(histogram, bins + genes * N_BINS, np.int32(1))
    up_to = np.cumsum(histogram.reshape(n_genes, N_BINS), axis=1, dtype=np.int32)
    n_values = up_to[:, -1]
    middles = np.stack([(n_values - 1) // 2, n_values // 2])
    low, high = (np.argmax(up_to > middle[:, None], axis=1) for middle in middles)
    skipped = np.where(low > 0, up_to[np.arange(n_genes), low - 1], 0)

    sizes = up_to[np.arange(n_genes), high] - skipped
    starts = sizes.cumsum() - sizes
    near, filled = np.empty(sizes.sum()), starts.copy()  # each gene's values, side by side
    for block in blocks():
        values, genes, bins = binned_shares(block)
        (is_near,) = np.nonzero((bins >= low[genes]) & (bins <= high[genes]))
        order = is_near[np.argsort(genes[is_near])]
        added = np.bincount(genes[order], minlength=n_genes)
        filled += added
        near[np.arange(len(order)) + np.repeat(filled - added.cumsum(), added)] = values[order]
    medians = np.full(n_genes, np.nan)
    for gene in np.flatnonzero(n_values):
        places = middles[:, gene] - skipped[gene]
        medians[gene] = np.partition(near[starts[gene] : filled[gene]], places)[places].mean()
    return medians


def rank_tokens(counts: csr_matrix, tokens: Ints, medians: Floats, *, max_tokens: int) -> Ints:
    """Each cell's tokens by falling share over median, with ties in token order.

    `tokens` and `medians` have an entry per column. A column whose token is PAD is left out.
    """
    scores = shares(counts) / np.where(tokens == PAD, np.inf, medians)[counts.indices]
    ids = np.full((counts.shape[0], max_tokens), PAD, dtype=np.int32)
    for cell, (start, stop) in enumerate(zip(counts.indptr[:-1], counts.indptr[1:], strict=True)):
        score = scores[start:stop]
        cutoff = np.partition(score, -max_tokens)[-max_tokens] if len(score) > max_tokens else 0
        leading = np.flatnonzero(score >= cutoff * TIED if cutoff > 0 else score)
        leading = leading[np.argsort(-score[leading])]
        falling, candidates = score[leading], tokens[counts.indices[start + leading]]
        levels = np.cumsum(falling < np.roll(falling, 1) * TIED)
        order = np.argsort((levels << 32) + candidates)[:max_tokens]
        ids[cell, : len(order)] = candidates[order]
    return ids
