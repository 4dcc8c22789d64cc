"""The default task: from half of a cell's molecules, its embedding predicts the other half."""

import math
from typing import NamedTuple, cast

import numpy as np
import torch
from scipy.sparse import csr_matrix
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.model.dealing import deal, mean_shares, target_shares
from embryome.model.encoder import Encoder
from embryome.model.gene_axes import GeneAxes, some_cells
from embryome.model.hardware import floats_to_device, to_device
from embryome.model.levels import leading_tokens
from embryome.model.split import CellSplit
from embryome.model.tokens import FIRST_GENE, MASK, Tokens, trimmed
from embryome.streams import stream

SEEN_SHARE = 5 / 8  # of `max_tokens`, since half of the molecules hold fewer genes
QUERIES, QUERIES_TO_SCORE = 2, 16
NOISE = 0.4
# The softmax covers the most informative genes, and a fresh sample of the others at each step.
ALWAYS_PREDICTED, SOMETIMES_PREDICTED = 2000, 1000
CELLS_TO_SCORE, CELLS_AT_ONCE = 512, 128


class MoleculeBatch(NamedTuple):
    ids: Tensor
    visible: Tensor
    levels: Tensor
    queries: Tensor  # cells x a few positions, whose mean stands in for that of all
    genes: Tensor  # the tokens that the softmax covers
    shares: Tensor  # cells x those tokens
    noise: Tensor
    offsets: Tensor | None  # what each cell's technical batch adds to its logits


def seen_tokens(tokens: Tokens, seen: csr_matrix, *, length: int) -> tuple[Ints, Ints]:
    """A cell of which nothing is seen gets the mask token alone."""
    weights, most = tokens.vocabulary.weight_of_token, tokens.ids.shape[1]
    ids, levels = leading_tokens(seen, weights, length=length, max_tokens=most)
    ids[:, 0] = np.maximum(ids[:, 0], MASK)
    return ids, levels


def molecule_loss(encoder: Encoder, batch: MoleculeBatch) -> Tensor:
    """No shape in it depends on the data, as CUDA graphs require."""
    cells = encoder.sampled_cells(batch.ids, batch.visible, batch.levels, batch.queries)
    logits = encoder.molecule_logits(cells - cells.mean(dim=0), batch.genes, batch.noise)
    if batch.offsets is not None:
        logits = logits + batch.offsets
    return -(batch.shares * logits.float().log_softmax(dim=1)).sum() / len(cells)


class HiddenMolecules:
    eager_loss = static_loss = staticmethod(molecule_loss)

    def __init__(
        self, tokens: Tokens, split: CellSplit, axes: GeneAxes, *, device: torch.device, seed: int
    ) -> None:
        self.tokens, self.counts, self.cells = tokens, tokens.counts, split.training
        self.length = math.ceil(SEEN_SHARE * tokens.ids.shape[1])
        by_information = FIRST_GENE + np.argsort(-axes.information[FIRST_GENE:], kind="stable")
        self.always, self.sometimes = np.split(by_information, [ALWAYS_PREDICTED])
        rng = stream(seed, "model.checks")
        self.checked = np.resize(some_cells(split.held_out, CELLS_TO_SCORE, rng), CELLS_TO_SCORE)
        self.questions, self.seed = deal(self.counts[self.checked], rng), seed
        self.offsets = None if tokens.batches is None else self.batch_offsets(device)
        self.parameters = [] if self.offsets is None else [self.offsets]

    def batch_offsets(self, device: torch.device) -> Tensor:
        """They start at each batch's gene frequencies, which the cells then need not explain."""
        batches, overall = np.asarray(self.tokens.batches), mean_shares(self.counts[self.cells])
        offsets = np.zeros((batches.max() + 1, len(overall)))
        for batch in np.unique(batches[self.cells]):
            counts = self.counts[self.cells[batches[self.cells] == batch]]
            expected = overall * counts.nnz
            offsets[batch] = np.log((mean_shares(counts) * counts.nnz + 5) / (expected + 5))
        return floats_to_device(offsets, device).requires_grad_()

    def offsets_of(self, cells: Ints, genes: Tensor | slice) -> Tensor | None:
        if self.offsets is None or self.tokens.batches is None:
            return None
        return self.offsets[:, genes][to_device(self.tokens.batches[cells], self.offsets.device)]

    def mean_offsets(self) -> Tensor:
        offsets = cast(Tensor, self.offsets)
        sizes = np.bincount(np.asarray(self.tokens.batches)[self.cells], minlength=len(offsets))
        return floats_to_device(sizes / sizes.sum(), offsets.device) @ offsets

    def inputs(
        self, seen: csr_matrix, queries: int, rng: np.random.Generator, *, is_static: bool = False
    ) -> tuple[Ints, Ints, Ints]:
        ids, levels = seen_tokens(self.tokens, seen, length=self.length)
        ids = ids if is_static else trimmed(ids)
        asking = rng.random((len(ids), queries)) * np.count_nonzero(ids, axis=1)[:, None]
        return ids, levels[:, : ids.shape[1]], asking.astype(np.int64)

    def batch(
        self, encoder: Encoder, cells: Ints, rng: np.random.Generator, *, is_static: bool
    ) -> MoleculeBatch:
        seen, hidden = deal(self.counts[cells], rng)
        inputs = self.inputs(seen, QUERIES, rng, is_static=is_static)
        others = rng.choice(self.sometimes, min(SOMETIMES_PREDICTED, len(self.sometimes)), False)
        covered = np.sort(np.concatenate([self.always, others]))
        ids, levels, queries, genes = (to_device(x, encoder.device) for x in (*inputs, covered))
        shares = target_shares(hidden[:, covered]).toarray()
        noise = NOISE * rng.standard_normal((len(cells), encoder.width), dtype=np.float32)
        floats = (floats_to_device(values, encoder.device) for values in (shares, noise))
        return MoleculeBatch(
            ids, ids != 0, levels, queries, genes, *floats, self.offsets_of(cells, genes)
        )

    @torch.no_grad()
    def embed_halves(self, encoder: Encoder, seen: csr_matrix) -> Tensor:
        rng, parts = stream(self.seed, "model.queries"), []
        for start in range(0, seen.shape[0], CELLS_AT_ONCE):
            inputs = self.inputs(seen[start : start + CELLS_AT_ONCE], QUERIES_TO_SCORE, rng)
            ids, levels, queries = (to_device(part, encoder.device) for part in inputs)
            parts.append(encoder.sampled_cells(ids, ids != 0, levels, queries))
        return torch.cat(parts)

    def centre(self, encoder: Encoder, most: int) -> Tensor:
        """The mean embedding of half a training cell, which the head takes as its origin."""
        rng = stream(self.seed, "model.centre")
        halves = deal(self.counts[some_cells(self.cells, most, rng)], rng)
        return self.embed_halves(encoder, halves.seen).mean(dim=0)

    @torch.no_grad()
    def held_out_loss(self, encoder: Encoder) -> float:
        seen, hidden = self.questions
        cells = self.embed_halves(encoder, seen) - self.centre(encoder, CELLS_TO_SCORE // 2)
        logits = encoder.molecule_logits(cells)
        if (offsets := self.offsets_of(self.checked, slice(None))) is not None:
            logits += offsets
        return float(np.nanmean(hidden_losses(logits, hidden)))


def hidden_losses(logits: Tensor, hidden: csr_matrix) -> Floats:
    """Each cell's cross-entropy over all genes, or NaN if none of its molecules is hidden."""
    shares = target_shares(hidden).tocoo()
    logs = logits[:, FIRST_GENE:].float().log_softmax(dim=1)
    at = (to_device(index, logits.device) for index in (shares.row, shares.col - FIRST_GENE))
    sums = np.bincount(shares.row, shares.data * logs[tuple(at)].cpu().numpy(), len(logs))
    return np.where(hidden.getnnz(axis=1) > 0, -sums, np.nan)
