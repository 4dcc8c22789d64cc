"""Attention between genes, summed over any set of cells."""

from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor

from embryome.arrays import Ints
from embryome.atlas.networks.edges import Method, StrongestEdges
from embryome.model.embeddings import batches, longest_first
from embryome.model.encoder import Encoder
from embryome.model.hardware import large_zeros, rows_held, side_by_side, to_device
from embryome.model.tokens import PAD, Tokens, occurrences, paired_tokens, rows_of, trimmed

ROWS_PER_BLOCK = 512


def attention_sums(
    encoder: Encoder,
    ids: Ints,
    cells: Ints,
    genes: Ints,
    *,
    levels: Ints | None = None,
    batch_size: int | None = None,
    queries: slice = slice(None),
) -> Tensor:
    """Query x key, among the tokens in `genes`: the mean over heads and layers, summed over cells.

    It stays on the device, where it takes 4 bytes per pair: 2.5 GB for 25,000 genes.
    """
    encoder, device = encoder.for_inference(), encoder.device
    n_queries, n_genes = len(genes[queries]), len(genes)

    def index_of(tokens: Ints) -> Tensor:
        """Padding and the other genes go to a last row or column, which is dropped."""
        indices = torch.full((encoder.vocabulary_size,), len(tokens), device=device)
        indices[to_device(tokens, device)] = torch.arange(len(tokens), device=device)
        return indices

    row_of, column_of = index_of(genes[queries]), index_of(genes)

    def attend(batch: Ints) -> tuple[Tensor, Tensor]:
        on_device, visible, places = encoder.inputs(trimmed(ids[batch]), rows_of(levels, batch))
        # In token order, a cell's pairs are written in the order of memory.
        tokens, ranks = on_device.sort()
        attention = encoder.mean_attention(
            tokens,
            None if visible is None else tokens != PAD,
            ranks,
            None if places is None else places.gather(1, ranks),
        )
        pairs = row_of[tokens][:, :, None] * (n_genes + 1) + column_of[tokens][:, None, :]
        return pairs.view(-1), attention.ravel()

    sums = large_zeros(n_queries + 1, n_genes + 1, device)
    queue = batches(encoder, ids, longest_first(ids, cells), batch_size=batch_size)
    for pairs, attention in side_by_side(attend, queue, device):
        sums.view(-1).scatter_add_(0, pairs, attention)
    return sums[:n_queries, :n_genes]


def strongest_edges(
    sums: Tensor | Iterable[Tensor], counts: Ints, *, per_gene: int
) -> StrongestEdges:
    """Divides each source's row by its count, and drops self-edges. Any pair score will do.

    A table that is too large to hold may come as consecutive bands of its rows.
    """
    n_genes = len(counts)
    received = torch.zeros(n_genes, dtype=torch.float64)
    sent, strongest, n_edges, start = [], [], 0, 0
    for band in [sums] if isinstance(sums, Tensor) else sums:
        for block in band.split(ROWS_PER_BLOCK):
            divisors = to_device(counts[start : start + len(block)], block.device).clamp(min=1)
            weights = block / divisors[:, None]
            weights.diagonal(start).zero_()
            n_edges += int(weights.count_nonzero())
            sent.append(weights.sum(dim=1))
            received += weights.sum(dim=0).cpu()
            strongest.append(weights.topk(min(per_gene, n_genes - 1), dim=1))
            start += len(block)
        del band, block  # or two bands would be held at once
    return StrongestEdges(
        targets=torch.cat([top.indices for top in strongest]).int().cpu().numpy(),
        weights=torch.cat([top.values for top in strongest]).cpu().numpy(),
        sent=torch.cat(sent).double().cpu().numpy(),
        received=received.numpy(),
        occurrences=counts,
        n_edges=n_edges,
    )


def attention_network(
    encoder: Encoder,
    ids: Ints,
    cells: Ints,
    genes: Ints,
    *,
    per_gene: int,
    levels: Ints | None = None,
) -> StrongestEdges:
    """The source of an edge is the query. The encoder need not be trained."""
    ids = paired_tokens(ids, levels)
    counts = occurrences(ids, cells, vocabulary_size=encoder.vocabulary_size)[genes]
    # If all pairs do not fit on the card, the cells pass once for each band of queries.
    size = rows_held(encoder.device, rows=len(genes), row_bytes=4 * (len(genes) + 1))
    bands = (
        attention_sums(
            encoder, ids, cells, genes, levels=levels, queries=slice(start, start + size)
        )
        for start in range(0, len(genes), size)
    )
    return strongest_edges(bands, counts, per_gene=per_gene)


def by_attention(encoder: Encoder, tokens: Tokens) -> Method:
    """The paper's method."""
    return partial(attention_network, encoder, tokens.ids, levels=tokens.levels)
