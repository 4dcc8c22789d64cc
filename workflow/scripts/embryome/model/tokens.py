"""Cells as sequences of gene tokens."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from embryome.arrays import Bools, Floats, Ints

PAD, MASK, FIRST_GENE = 0, 1, 2
CELLS_PER_BLOCK = 4096
# Training sees no more cells than this, so a larger atlas keeps only a sample's counts at hand.
MOST_CELLS_WITH_COUNTS = 150_000
PAIRED_TOKENS = 256  # of a cell with count levels, the most whose pairs are ever scored


@dataclass(frozen=True)
class Vocabulary:
    """Gene `i` has token `FIRST_GENE + i`."""

    genes: list[str]
    medians: Floats  # of the gene's share of a cell's counts, over the cells that express it
    weights: Floats | None = None  # what the gene says about a cell; None for the paper's ranks

    @property
    def size(self) -> int:
        return FIRST_GENE + len(self.genes)

    @cached_property
    def weight_of_token(self) -> Floats:
        return np.pad(np.asarray(self.weights), (FIRST_GENE, 0))

    def names(self, tokens: Iterable[int]) -> list[str]:
        return [self.genes[token - FIRST_GENE] for token in tokens]

    def tokens_of(self, genes: Iterable[str]) -> Ints:
        """Each gene's token, or PAD if it has none."""
        known = {gene: token for token, gene in enumerate(self.genes, start=FIRST_GENE)}
        return np.array([known.get(gene, PAD) for gene in genes], dtype=np.int32)


@dataclass(frozen=True)
class Tokens:
    ids: Ints  # cells x positions, highest rank first, padded on the right
    kept: Bools  # passed quality control, and has a token
    vocabulary: Vocabulary
    levels: Ints | None = None  # each token's position id; None if that is its rank
    # Cells x all tokens. It is read only on request, and a huge atlas fills only some rows.
    molecules: csr_matrix | None = None
    batches: Ints | None = None  # each cell's technical batch

    @property
    def counts(self) -> csr_matrix:
        if self.molecules is None:
            raise ValueError("these tokens were read without their counts")
        return self.molecules

    @property
    def learnable(self) -> Ints:
        """The cells that training may use."""
        has_counts = True if self.levels is None else self.counts.getnnz(axis=1) > 0
        return np.flatnonzero(self.kept & has_counts)

    def rows(self, cells: Ints | slice) -> "Tokens":
        extras = (rows_of(part, cells) for part in (self.levels, self.molecules, self.batches))
        return Tokens(self.ids[cells], self.kept[cells], self.vocabulary, *extras)

    @cached_property
    def lengths(self) -> Ints:
        return np.count_nonzero(self.ids, axis=1)


def occurrences(ids: Ints, cells: Ints, *, vocabulary_size: int) -> Ints:
    """In how many of these cells each token occurs."""
    counts = np.zeros(vocabulary_size, dtype=np.int64)
    for start in range(0, len(cells), CELLS_PER_BLOCK):
        block = ids[cells[start : start + CELLS_PER_BLOCK]]
        counts += np.bincount(block.ravel(), minlength=vocabulary_size)
    counts[:FIRST_GENE] = 0
    return counts


def shared_tokens(
    ids: Ints, groups: Iterable[Ints], *, vocabulary_size: int, min_occurrences: int = 1
) -> Ints:
    """The tokens that occur in every group of cells."""
    counts = [occurrences(ids, cells, vocabulary_size=vocabulary_size) for cells in groups]
    return np.flatnonzero(np.min(counts, axis=0) >= min_occurrences)


def trimmed(ids: Ints) -> Ints:
    """Without the columns that hold only padding."""
    return ids[:, : max(1, np.count_nonzero(ids.any(axis=0)))]


def paired_tokens(ids: Ints, levels: Ints | None) -> Ints:
    """The tokens among which attention is measured."""
    return ids if levels is None else ids[:, :PAIRED_TOKENS]


def rows_of(values: Any, cells: Ints | slice) -> Any:
    return None if values is None else values[cells]
