"""What a model predicts of a cell once some of its genes are taken out.

Both kinds of model reduce to one form. A removal changes a vector of the cell, and `readout`
turns that change into one in the logarithm of every gene's share.
"""

from abc import ABC, abstractmethod

import numpy as np
import torch
from scipy.sparse import csr_matrix

from embryome.arrays import Floats, Ints
from embryome.model.dealing import mean_shares, target_shares
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import GENE_EMBEDDINGS, Encoder
from embryome.model.gene_axes import some_cells
from embryome.model.hardware import floats_to_device, side_by_side
from embryome.model.levels import LEVEL_WEIGHTS, pool_weights, token_levels
from embryome.model.tokens import PAD, Tokens, trimmed
from embryome.streams import stream

TOKENS_AT_ONCE = 2**13
CELLS_FOR_READOUT, RIDGE = 4000, 0.1


class GeneRemoval(ABC):
    """It reads each cell at most once, however many genes are removed from it."""

    label: str
    readout: Floats  # tokens x width

    def __init__(self, encoder: Encoder, tokens: Tokens) -> None:
        self.encoder, self.tokens = encoder, tokens
        self.known = np.full((len(tokens.ids), encoder.width), np.nan, dtype=np.float32)

    def wild_types(self, rows: Ints) -> Floats:
        if len(new := np.unique(rows[np.isnan(self.known[rows, 0])])):
            self.known[new] = self.read(new)
        return self.known[rows]

    def removable(self, rows: Ints) -> csr_matrix:
        """These cells' counts, of the genes that the model can tell are gone."""
        return self.tokens.counts[rows]

    @abstractmethod
    def read(self, rows: Ints) -> Floats:
        """Cells x width: what a removal starts from."""

    @abstractmethod
    def changes(self, genes: Ints, rows: Ints, counts: Ints) -> Floats:
        """Cells x width. Each cell has a row of `genes` and their `counts`, and keeps a token."""


class MoleculeRemoval(GeneRemoval):
    """For a model of hidden molecules, whose own head predicts the shares.

    Its first block takes a weighted mean of a cell's genes, so a gene can be subtracted from that.
    A gene that is not among a cell's leading tokens is added to the wild type instead.
    """

    label = "the output layer of the model"

    def __init__(self, encoder: Encoder, tokens: Tokens) -> None:
        super().__init__(encoder, tokens)
        self.readout = encoder.weights[GENE_EMBEDDINGS].detach().cpu().numpy().astype(np.float64)
        self.weights = pool_weights(tokens.vocabulary.weight_of_token).astype(np.float64)
        self.weights[PAD] = 0
        self.totals = np.zeros(len(tokens.ids))

    def means(self, ids: Ints, levels: Ints) -> Floats:
        """The first block's context, for each row of tokens."""

        def pool(part: slice) -> Floats:
            seen, visible, heights = self.encoder.inputs(trimmed(ids[part]), levels[part])
            hidden = self.encoder._embed(seen, seen, heights)
            return self.encoder._pooled(hidden, visible).flatten(1).cpu().numpy()

        size = max(1, TOKENS_AT_ONCE // ids.shape[1])
        parts = (slice(at, at + size) for at in range(0, len(ids), size))
        return np.concatenate(list(side_by_side(pool, parts, self.encoder.device)))

    @torch.no_grad()
    def predictors(self, means: Floats) -> Floats:
        context = floats_to_device(means, self.encoder.device)[:, None, None]
        states = self.encoder._finish_block(0, torch.zeros_like(context[:, 0]), context)
        return self.encoder.cell_predictors(states[:, 0]).cpu().numpy()

    def read(self, rows: Ints) -> Floats:
        ids, levels = self.tokens.ids[rows], np.asarray(self.tokens.levels)[rows]
        self.totals[rows] = (self.weights[ids] * LEVEL_WEIGHTS[levels]).sum(axis=1)
        return self.means(ids, levels)

    def changes(self, genes: Ints, rows: Ints, counts: Ints) -> Floats:
        wild, ids = self.wild_types(rows)[:, None], self.tokens.ids[rows]
        levels = token_levels(counts, ids.shape[1])
        own = self.means(genes.reshape(-1, 1), levels.reshape(-1, 1)).reshape(*genes.shape, -1)
        parts = self.weights[genes] * LEVEL_WEIGHTS[levels] * (counts > 0) / self.totals[rows, None]
        is_token = np.column_stack([(ids == column[:, None]).any(axis=1) for column in genes.T])
        after, before = (
            (wild + added[:, None] @ own)[:, 0] / (1 + added.sum(axis=1, keepdims=True))
            for added in (-parts * is_token, parts * ~is_token)
        )
        return self.predictors(after) - self.predictors(before)


class RankRemoval(GeneRemoval):
    """For a model of masked tokens, which predicts no shares: a ridge regression reads them out."""

    label = "a regression on the embeddings of a masked-token model"

    def __init__(self, encoder: Encoder, tokens: Tokens) -> None:
        super().__init__(encoder, tokens)
        counted = np.flatnonzero(tokens.kept & (tokens.counts.getnnz(axis=1) > 0))
        rows = some_cells(counted, CELLS_FOR_READOUT, stream(0, "atlas.knockout_readout"))
        cells, counts = self.wild_types(rows).astype(np.float64), tokens.counts[rows]
        cells -= cells.mean(axis=0)
        gram = cells.T @ cells
        gram += RIDGE * np.diag(gram).mean() * np.eye(len(gram))
        slopes = target_shares(counts).T @ cells @ np.linalg.pinv(gram)
        self.readout = slopes / mean_shares(counts)[:, None]

    def removable(self, rows: Ints) -> csr_matrix:
        """A position is a rank, so a gene that is not among the tokens cannot be given one."""
        ids, counts = self.tokens.ids[rows], self.tokens.counts[rows]
        cells, places = np.nonzero(ids)
        has_token = np.ones(len(cells), dtype=bool), (cells, ids[cells, places])
        return counts.multiply(csr_matrix(has_token, shape=counts.shape)).tocsr()

    def read(self, rows: Ints) -> Floats:
        return cell_embeddings(self.encoder, self.tokens.ids[rows])

    def changes(self, genes: Ints, rows: Ints, counts: Ints) -> Floats:
        ids = self.tokens.ids[rows]
        others = np.where((ids[:, :, None] == genes[:, None, :]).any(axis=2), PAD, ids)
        closed_up = np.take_along_axis(others, np.argsort(others == PAD, 1, kind="stable"), 1)
        return cell_embeddings(self.encoder, closed_up) - self.wild_types(rows)


def removal_for(encoder: Encoder, tokens: Tokens) -> GeneRemoval:
    return (RankRemoval if tokens.levels is None else MoleculeRemoval)(encoder, tokens)
