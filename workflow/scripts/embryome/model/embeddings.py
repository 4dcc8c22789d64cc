"""Gene embeddings in the context of their cell, a batch at a time, and each cell's mean."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.model.encoder import Encoder
from embryome.model.factored import Factored, has_factors
from embryome.model.hardware import side_by_side
from embryome.model.tokens import PAD, rows_of, trimmed
from embryome.progress import with_bar


@dataclass(frozen=True)
class EmbeddedBatch:
    cells: Ints
    ids: Tensor  # cells x positions
    mask: Tensor  # false at padding, where `hidden` means nothing
    hidden: Tensor  # cells x positions x width, in float32


def batches(
    encoder: Encoder, ids: Ints, cells: Ints, *, batch_size: int | None = None
) -> Iterator[Ints]:
    size = batch_size or encoder.batch_size(ids.shape[1])
    return (cells[start : start + size] for start in range(0, len(cells), size))


def longest_first(ids: Ints, cells: Ints) -> Ints:
    """The cells that have a token, in the order that needs the least padding."""
    lengths = np.count_nonzero(ids, axis=1)[cells]
    return cells[np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]]


def gene_embeddings(
    encoder: Encoder,
    ids: Ints,
    cells: Ints,
    *,
    levels: Ints | None = None,
    batch_size: int | None = None,
    context: int | None = None,
) -> Iterator[EmbeddedBatch]:
    """The penultimate layer for these cells, in their order. All of it would not fit in memory.

    No token attends to those past the first `context`, so they read the cell and do not change it.
    """
    encoder = encoder.for_inference()

    def embed(batch: Ints) -> EmbeddedBatch:
        own, visible, places = encoder.inputs(trimmed(ids[batch]), rows_of(levels, batch))
        if context is not None and own.shape[1] > context:
            visible = own != PAD
            visible[:, context:] = False
        return EmbeddedBatch(batch, own, own != PAD, encoder.gene_embeddings(own, visible, places))

    return side_by_side(embed, batches(encoder, ids, cells, batch_size=batch_size), encoder.device)


def mean_over_genes(hidden: Tensor, visible: Tensor | None) -> Tensor:
    """A cell's embedding, from cells x positions x width."""
    if visible is None:
        return hidden.mean(dim=1)
    shares = visible / visible.sum(dim=1, keepdim=True)
    return (shares[:, None, :] @ hidden)[:, 0]


def cell_embeddings(
    encoder: Encoder, ids: Ints, *, levels: Ints | None = None, batch_size: int | None = None
) -> Floats:
    """The mean of each cell's gene embeddings. A cell with no token gets NaN."""
    cells = longest_first(ids, np.arange(len(ids)))
    embeddings = np.full((len(ids), encoder.width), np.nan, dtype=np.float32)
    if levels is not None and has_factors(encoder):
        model = Factored.of(encoder)
        for rows, means in model.in_batches(model.cell_embeddings, ids, levels, cells):
            embeddings[rows] = means.cpu().numpy()
        return embeddings
    size = batch_size or encoder.batch_size(ids.shape[1])
    embedded = gene_embeddings(encoder, ids, cells, levels=levels, batch_size=size)
    for batch in with_bar(embedded, "Embedding cells", total=-(-len(cells) // size)):
        embeddings[batch.cells] = mean_over_genes(batch.hidden, batch.mask).cpu().numpy()
    return embeddings
