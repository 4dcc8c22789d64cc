"""Attention between genes, summed over any set of cells."""

import torch
from torch import Tensor

from embryome.arrays import Ints
from embryome.atlas.edges import StrongestEdges
from embryome.atlas.embeddings import batches, longest_first
from embryome.atlas.encoder import Encoder
from embryome.atlas.hardware import large_zeros, side_by_side, to_device
from embryome.atlas.tokens import PAD, occurrences, trimmed

ROWS_PER_BLOCK = 512


def attention_sums(
    encoder: Encoder, ids: Ints, cells: Ints, genes: Ints, *, batch_size: int | None = None
) -> Tensor:
    """Query x key, among the tokens in `genes`: the mean over heads and layers, summed over cells.

    It stays on the device, where it takes 4 bytes per pair: 2.5 GB for 25,000 genes.
    """
    encoder, device, n_genes = encoder.for_inference(), encoder.device, len(genes)
    # Padding and the other genes go to a last row and column, which are dropped.
    index_of = torch.full((encoder.vocabulary_size,), n_genes, device=device)
    index_of[to_device(genes, device)] = torch.arange(n_genes, device=device)

    def attend(batch: Ints) -> tuple[Tensor, Tensor]:
        on_device, visible = encoder.inputs(trimmed(ids[batch]))
        # In token order, a cell's pairs are written in the order of memory.
        tokens, ranks = on_device.sort()
        attention = encoder.mean_attention(
            tokens, None if visible is None else tokens != PAD, ranks
        )
        indices = index_of[tokens]
        pairs = indices[:, :, None] * (n_genes + 1) + indices[:, None, :]
        return pairs.view(-1), attention.ravel()

    sums = large_zeros(n_genes + 1, n_genes + 1, device)
    queue = batches(encoder, ids, longest_first(ids, cells), batch_size=batch_size)
    for pairs, attention in side_by_side(attend, queue, device):
        sums.view(-1).scatter_add_(0, pairs, attention)
    return sums[:n_genes, :n_genes]


def strongest_edges(sums: Tensor, counts: Ints, *, per_gene: int) -> StrongestEdges:
    """Divides each source's row by its count, and drops self-edges. Any pair score will do."""
    n_genes, device = len(counts), sums.device
    divisors = to_device(counts, device).clamp(min=1)
    received = torch.zeros(n_genes, dtype=torch.float64, device=device)
    sent, strongest, n_edges = [], [], 0
    for start in range(0, n_genes, ROWS_PER_BLOCK):
        rows = slice(start, start + ROWS_PER_BLOCK)
        weights = sums[rows] / divisors[rows, None]
        weights.diagonal(start).zero_()
        n_edges += int(weights.count_nonzero())
        sent.append(weights.sum(dim=1))
        received += weights.sum(dim=0)
        strongest.append(weights.topk(min(per_gene, n_genes - 1), dim=1))
    return StrongestEdges(
        targets=torch.cat([top.indices for top in strongest]).int().cpu().numpy(),
        weights=torch.cat([top.values for top in strongest]).cpu().numpy(),
        sent=torch.cat(sent).double().cpu().numpy(),
        received=received.cpu().numpy(),
        occurrences=counts,
        n_edges=n_edges,
    )


def attention_network(
    encoder: Encoder, ids: Ints, cells: Ints, genes: Ints, *, per_gene: int
) -> StrongestEdges:
    """The source of an edge is the query. The encoder need not be trained."""
    counts = occurrences(ids, cells, vocabulary_size=encoder.vocabulary_size)[genes]
    return strongest_edges(attention_sums(encoder, ids, cells, genes), counts, per_gene=per_gene)
