"""Counts to tokens, with a dataset's own vocabulary or that of a trained model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csr_matrix

from embryome.arrays import Bools, Ints
from embryome.model.gene_axes import MOST_CELLS, gene_axes, some_cells
from embryome.model.levels import leading_tokens, token_weights
from embryome.model.ranking import nonzero_medians, rank_tokens
from embryome.model.tokens import FIRST_GENE, MOST_CELLS_WITH_COUNTS, PAD, Tokens, Vocabulary
from embryome.store.counts import beside
from embryome.streams import stream

HIDDEN_MOLECULES = "hidden_molecules"
AXES_FOR_WEIGHTS = 32
Blocks = Callable[[], Iterable[csr_matrix]]


def sample_of(kept: Bools, most: int) -> Bools:
    """It takes no seed, so that models from several seeds can share one set of tokens."""
    chosen = some_cells(np.flatnonzero(kept), most, stream(0, "model.sample"))
    return np.isin(np.arange(len(kept)), chosen)


def own_vocabulary(blocks: Blocks, kept: Bools, genes: pd.DataFrame, *, task: str) -> Vocabulary:
    """The genes that passed QC (`genes` has `gene` and `kept`), measured over the kept cells."""
    medians = nonzero_medians(
        lambda: (block[rows] for block, rows in beside(blocks(), kept)), n_genes=len(genes)
    )
    has_token = genes["kept"].to_numpy(dtype=bool) & ~np.isnan(medians)
    vocabulary = Vocabulary(genes["gene"][has_token].tolist(), medians[has_token])
    if task != HIDDEN_MOLECULES:
        return vocabulary
    sampled = [block[rows] for block, rows in beside(blocks(), sample_of(kept, MOST_CELLS))]
    counts, rng = sparse.vstack(sampled, format="csr")[:, has_token], stream(0, "model.weights")
    axes = gene_axes(counts, np.arange(counts.shape[0]), rank=AXES_FOR_WEIGHTS, rng=rng)
    return replace(vocabulary, weights=token_weights(axes))


def stacked(blocks: list[csr_matrix]) -> csr_matrix:
    """It empties the list as it goes, so that the counts are never in memory twice."""
    shape = sum(block.shape[0] for block in blocks), blocks[0].shape[1]
    ends = np.concatenate([[0], *(np.diff(block.indptr) for block in blocks)]).cumsum()
    data, indices = np.empty(ends[-1], np.int32), np.empty(ends[-1], np.int32)
    end = ends[-1]
    while blocks:
        block = blocks.pop()
        span = slice(end - block.nnz, end)
        data[span], indices[span], end = block.data, block.indices, span.start
    return csr_matrix((data, indices, ends), shape=shape)


def joined(parts: Iterable[Tokens]) -> Tokens:
    bare, blocks = list[Tokens](), list[csr_matrix]()
    for part in parts:
        bare.append(replace(part, molecules=None))
        blocks += [] if part.molecules is None else [part.molecules]
    first = bare[0]
    ids, kept = (np.concatenate([vars(part)[key] for part in bare]) for key in ("ids", "kept"))
    levels = None if first.levels is None else np.vstack([np.asarray(p.levels) for p in bare])
    return Tokens(ids, kept, first.vocabulary, levels, stacked(blocks) if blocks else None)


def batch_numbers(names: pd.Series) -> Ints:
    """Cells with no batch count as one more."""
    return pd.factorize(names.fillna("").astype(str), sort=True)[0]


class Tokenizer:
    """For counts whose columns are these genes, which it matches to the vocabulary by name."""

    def __init__(self, vocabulary: Vocabulary, genes: Sequence[str], *, max_tokens: int) -> None:
        self.vocabulary, self.max_tokens = vocabulary, max_tokens
        self.tokens = vocabulary.tokens_of(genes)
        self.medians = np.pad(vocabulary.medians, (FIRST_GENE, 0))[self.tokens]
        self.gene_totals = np.zeros(len(genes))

    def by_token(self, block: csr_matrix, wanted: Bools | bool = True) -> csr_matrix:
        """The counts with a column for each token. Rows that are not wanted stay empty."""
        tokens = self.tokens[block.indices]
        is_wanted = np.repeat(np.broadcast_to(wanted, block.shape[0]), np.diff(block.indptr))
        values = (block.data * (is_wanted & (tokens != PAD))).astype(np.int32)
        shape = block.shape[0], self.vocabulary.size
        counts = csr_matrix((values, tokens, block.indptr.copy()), shape=shape)
        counts.eliminate_zeros()
        counts.sort_indices()
        return counts

    def encode(self, block: csr_matrix, kept: Bools, with_counts: Bools | None = None) -> Tokens:
        self.gene_totals += np.bincount(block.indices, block.data, minlength=len(self.tokens))
        most, levels = self.max_tokens, None
        if self.vocabulary.weights is None:
            ids = rank_tokens(block, self.tokens, self.medians, max_tokens=most)
        else:
            weights = self.vocabulary.weight_of_token
            ids, levels = leading_tokens(
                self.by_token(block), weights, length=most, max_tokens=most
            )
        counts = None if with_counts is None else self.by_token(block, with_counts)
        return Tokens(ids, kept & ids.any(axis=1), self.vocabulary, levels, counts)

    def whole(self, blocks: Iterable[csr_matrix], kept: Bools, *, counts: bool = True) -> Tokens:
        flags = np.column_stack([kept, sample_of(kept, MOST_CELLS_WITH_COUNTS)])
        return joined(
            self.encode(block, rows[:, 0], rows[:, 1] if counts else None)
            for block, rows in beside(blocks, flags)
        )

    def coverage(self) -> dict[str, float]:
        """How well the vocabulary fits the counts that it has seen so far."""
        totals, is_outside = self.gene_totals, self.tokens == PAD
        inside = np.count_nonzero(totals[~is_outside])
        return {
            "share_of_expressed_genes_outside": is_outside[totals > 0].mean(),
            "share_of_counts_outside": totals[is_outside].sum() / totals.sum(),
            "share_of_vocabulary_expressed": inside / len(self.vocabulary.genes),
        }

    def describe_coverage(self) -> str:
        genes, counts, _ = self.coverage().values()
        return (
            f"{genes:.1%} of the expressed genes and {counts:.1%} of the counts are outside the "
            f"model's vocabulary of {len(self.vocabulary.genes):,} genes."
        )
