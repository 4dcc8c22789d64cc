"""Tokens whose position is the level of a gene's count, so that their order says nothing."""

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.model.gene_axes import GeneAxes

HIGHEST_LEVEL = 31
LEVEL_BITS, TOKEN_BITS = 5, 26
CELLS_AT_ONCE = 256
UNIT_GENE, GROWING_RATIOS = 1000, (0.1, 10)
LEADING_GENES, FADING_RATIOS = 4000, (0.2, 1)
# log(1 + count) for the lowest count of each level.
LEVEL_WEIGHTS = np.log1p(2 ** ((np.arange(HIGHEST_LEVEL + 1) - 1) / 2)).astype(np.float32)


def token_weights(axes: GeneAxes) -> Floats:
    """How much each gene says about a cell, to three digits, with 1 for the most."""
    weights = np.maximum(axes.information, 1e-12)
    return np.array([float(f"{weight:.3g}") for weight in weights / weights.max()])


def pool_weights(weights: Floats) -> Floats:
    """Each token's weight in a cell's mean.

    Among the leading genes it grows with the root of their information. Past them it soon fades.
    """
    ordered = np.sort(weights[weights > 0])[::-1]
    growing = np.clip(weights / ordered[:UNIT_GENE][-1], *GROWING_RATIOS) ** 0.5
    fading = np.clip(weights / ordered[:LEADING_GENES][-1], *FADING_RATIOS) ** 2
    return (growing * fading).astype(np.float32)


def count_levels(counts: Ints, *, highest: int) -> Ints:
    """1 + floor(2 log2 count), which is the number of bits in the count's square."""
    return np.minimum(np.frexp(np.square(counts, dtype=np.float64))[1], highest)


def token_levels(counts: Ints, max_tokens: int) -> Ints:
    """A BERT has no more positions than tokens."""
    return count_levels(counts, highest=min(HIGHEST_LEVEL, max_tokens - 1))


def leading_tokens(
    counts: csr_matrix, weights: Floats, *, length: int, max_tokens: int
) -> tuple[Ints, Ints]:
    """Each cell's first `length` tokens by weight x log(1 + count), and their levels.

    `counts` has a column for each token, and no stored zero. Ties go to the earlier token.
    """
    ids = np.empty((counts.shape[0], length), dtype=np.int32)
    levels, weights = np.empty(ids.shape, dtype=np.int8), weights.astype(np.float32)
    for start in range(0, len(ids), CELLS_AT_ONCE):
        ends = counts.indptr[start : start + CELLS_AT_ONCE + 1]
        tokens, values = (part[ends[0] : ends[-1]] for part in (counts.indices, counts.data))
        scores, sizes = weights[tokens] * np.log1p(values, dtype=np.float32), np.diff(ends)
        # A positive float's bits grow with it, so one integer can carry the order and both results.
        keys = scores.view(np.int32).astype(np.int64) << TOKEN_BITS
        keys = (keys | (2**TOKEN_BITS - 1 - tokens)) << LEVEL_BITS | token_levels(
            values, max_tokens
        )
        table = np.zeros((len(sizes), max(sizes.max(), length)), dtype=np.int64)
        table[np.arange(table.shape[1]) < sizes[:, None]] = keys
        table.sort(axis=1)
        leading, rows = table[:, : -length - 1 : -1], slice(start, start + len(sizes))
        ids[rows] = np.where(leading > 0, ~leading >> LEVEL_BITS & 2**TOKEN_BITS - 1, 0)
        levels[rows] = leading & 2**LEVEL_BITS - 1
    return ids, levels
