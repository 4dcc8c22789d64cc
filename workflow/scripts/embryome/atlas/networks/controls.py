"""Each stage's network in each draw of embryos, for the model and for its controls."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.attention import attention_network
from embryome.atlas.networks.edges import StrongestEdges, prune
from embryome.atlas.networks.rivals import coexpression_network
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens, occurrences, shared_tokens

Builder = Callable[[Ints, Ints], StrongestEdges]  # from cells and tokens


class DrawnNetwork(NamedTuple):
    draw: int
    stage_order: int
    stage_genes: int
    edges_before_pruning: int
    tokens: Ints
    source: Ints  # this and the next index `tokens`
    target: Ints
    weight: Floats


@dataclass(frozen=True)
class SampledCounts:
    """Some cells' counts, as the arrays of a sparse matrix whose columns are tokens."""

    cells: Ints  # ascending
    indptr: Ints
    indices: Ints
    data: Ints

    def dense(self, cells: Ints, genes: Ints) -> Floats:
        rows = np.searchsorted(self.cells, cells)
        table = np.empty((len(rows), len(genes)), dtype=np.float32)
        spread = np.zeros(1 + max(genes.max(), self.indices.max()), dtype=np.float32)
        for values, row in zip(table, rows, strict=True):
            stored = slice(*self.indptr[row : row + 2])
            spread[:] = 0
            spread[self.indices[stored]] = self.data[stored]
            values[:] = spread[genes]
        return table


def by_attention(encoder: Encoder, tokens: Tokens, *, per_gene: int) -> Builder:
    return partial(attention_network, encoder, tokens.ids, per_gene=per_gene)


def by_coexpression(counts: SampledCounts, *, per_gene: int, device: torch.device) -> Builder:
    return lambda cells, genes: coexpression_network(
        counts.dense(cells, genes), per_gene=per_gene, device=device
    )


def drawn_networks(
    build: Builder, tokens: Tokens, draws: Ints, *, min_occurrences: int
) -> Iterator[DrawnNetwork]:
    """`draws` is draws x stages x cells. Each draw has the genes that its own stages share."""
    size = tokens.vocabulary.size
    for draw, stages in enumerate(draws):
        genes = shared_tokens(
            tokens.ids, stages, vocabulary_size=size, min_occurrences=min_occurrences
        )
        for order, cells in enumerate(stages):
            seen = int(np.count_nonzero(occurrences(tokens.ids, cells, vocabulary_size=size)))
            if len(genes) < 2:
                yield DrawnNetwork(draw, order, seen, 0, genes, genes[:0], genes[:0], np.empty(0))
                continue
            edges = build(cells, genes)
            pruned = prune(edges.targets, edges.weights, per_gene=edges.targets.shape[1])
            yield DrawnNetwork(draw, order, seen, edges.n_edges, genes, *pruned)
