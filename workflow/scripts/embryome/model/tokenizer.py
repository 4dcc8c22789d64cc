"""Counts to rank tokens, with a dataset's own vocabulary or that of a trained model."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix

from embryome.arrays import Bools, Ints
from embryome.model.ranking import nonzero_medians, rank_tokens
from embryome.model.tokens import FIRST_GENE, PAD, Tokens, Vocabulary
from embryome.store.counts import beside


def own_vocabulary(
    blocks: Callable[[], Iterable[csr_matrix]], kept: Bools, genes: pd.DataFrame
) -> Vocabulary:
    """The genes that passed QC (`genes` has `gene` and `kept`), with medians over kept cells."""
    medians = nonzero_medians(
        lambda: (block[rows] for block, rows in beside(blocks(), kept)), n_genes=len(genes)
    )
    has_token = genes["kept"].to_numpy(dtype=bool) & ~np.isnan(medians)
    return Vocabulary(genes["gene"][has_token].tolist(), medians[has_token])


class Tokenizer:
    """For counts whose columns are these genes, which it matches to the vocabulary by name."""

    def __init__(self, vocabulary: Vocabulary, genes: Sequence[str], *, max_tokens: int) -> None:
        self.vocabulary, self.max_tokens = vocabulary, max_tokens
        self.tokens = vocabulary.tokens_of(genes)
        self.medians = np.pad(vocabulary.medians, (FIRST_GENE, 0))[self.tokens]
        self.gene_totals = np.zeros(len(genes))

    def ids(self, block: csr_matrix) -> Ints:
        self.gene_totals += np.bincount(block.indices, block.data, minlength=len(self.tokens))
        return rank_tokens(block, self.tokens, self.medians, max_tokens=self.max_tokens)

    def by_block(self, blocks: Iterable[csr_matrix], kept: Bools) -> Iterator[Tokens]:
        for block, rows in beside(blocks, kept):
            ids = self.ids(block)
            yield Tokens(ids, rows & ids.any(axis=1), self.vocabulary)

    def whole(self, blocks: Iterable[csr_matrix], kept: Bools) -> Tokens:
        ids = np.concatenate([*map(self.ids, blocks)])
        return Tokens(ids, kept & ids.any(axis=1), self.vocabulary)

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
