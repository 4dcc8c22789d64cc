"""The default model's gene embeddings in two factors, which spares each token the first block.

`as_bert` gives one half of the width to the cell and the other to the gene. So a gene's embedding
is its cell's state beside its own vector, which the cell only scales. One typical token of each
cell passes through the block, and its others differ from that by about a part in a thousand.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from embryome.arrays import Ints
from embryome.model.encoder import GENE_EMBEDDINGS, LAYER_NORM_EPS, Encoder
from embryome.model.hardware import Answer, side_by_side, to_device
from embryome.model.levels import HIGHEST_LEVEL
from embryome.model.tokens import PAD, trimmed

EMBEDDINGS, BLOCK = "bert.embeddings", "bert.encoder.layer.0"
CPU_TOKENS, GPU_TOKENS = 2**16, 2**22  # in a batch


class CellFactors(NamedTuple):
    states: Tensor  # cells x half the width
    scales: Tensor  # by which each cell multiplies its genes' vectors


def has_factors(encoder: Encoder) -> bool:
    """Whether the first block keeps the halves apart, as it does in every model of this release."""
    if not encoder.by_level or encoder.layers != 2:
        return False
    weights, half = encoder.weights, encoder.width // 2
    unused = (
        weights[f"{EMBEDDINGS}.LayerNorm.bias"],
        weights[f"{BLOCK}.attention.self.value.weight"][:, :half],
        weights[f"{BLOCK}.attention.output.dense.weight"][half:],
        weights[f"{BLOCK}.intermediate.dense.weight"][:, half:],
        weights[f"{BLOCK}.output.dense.weight"][half:],
    )
    return not any(part.any() for part in unused)


@dataclass(frozen=True)
class Factored:
    """The tables are tokens x levels, and hold what the embeddings' layer norm makes of each."""

    encoder: Encoder
    vectors: Tensor  # tokens x half the width, before that layer norm divides them
    shrinkages: Tensor  # what it multiplies them by
    lengths: Tensor  # and how long they then are
    scores: Tensor  # the log of their weight in the cell's mean
    per_score: Tensor  # the cell's half of a token is its score times this

    @classmethod
    @torch.no_grad()
    def of(cls, encoder: Encoder) -> Self:
        weights, width, half = encoder.weights, encoder.width, encoder.width // 2
        words, gains = weights[GENE_EMBEDDINGS], weights[f"{EMBEDDINGS}.LayerNorm.weight"]
        places = weights[f"{EMBEDDINGS}.position_embeddings.weight"][: HIGHEST_LEVEL + 1]
        places = places + weights[f"{EMBEDDINGS}.token_type_embeddings.weight"][0]
        squares = words.square().sum(dim=1, keepdim=True) + places.square().sum(dim=1)
        shrinkages = ((squares + 2 * words @ places.T) / width + LAYER_NORM_EPS).rsqrt()
        vectors = (gains * words)[:, half:].contiguous()
        key = weights[f"{BLOCK}.attention.self.key.weight"][0]
        scores = ((words @ (gains * key))[:, None] + places @ (gains * key)) * shrinkages
        per_score = F.pad(torch.stack([key[2], -key[2]]).reciprocal(), (2, half - 4))
        lengths = vectors.norm(dim=1, keepdim=True) * shrinkages
        return cls(encoder, vectors, shrinkages, lengths, scores, per_score)

    def batch_size(self, max_tokens: int) -> int:
        return max(1, (CPU_TOKENS if self.vectors.is_cpu else GPU_TOKENS) // max_tokens)

    def entries(self, ids: Tensor, levels: Tensor) -> Tensor:
        """Where these tokens lie in the tables."""
        return levels.add(ids, alpha=self.lengths.shape[1])

    def weighted_sum(self, ids: Tensor, levels: Tensor, shares: Tensor) -> Tensor:
        shares = shares * self.shrinkages.take(self.entries(ids, levels))
        return F.embedding_bag(ids, self.vectors, mode="sum", per_sample_weights=shares)

    def typical_tokens(self, ids: Tensor, levels: Tensor) -> Tensor:
        """For each cell, one with its tokens' mean score and mean squared length."""
        entries, shares = self.entries(ids, levels), even_shares(ids)
        score = (self.scores.take(entries) * shares).sum(dim=1, keepdim=True)
        squared = (self.lengths.take(entries).square() * shares).sum(dim=1, keepdim=True)
        side = (squared / 2).sqrt().clamp(min=1e-6)
        gene = F.pad(torch.cat([side, -side], dim=1), (0, len(self.per_score) - 2))
        return torch.cat([score * self.per_score, gene], dim=1)

    def contexts(self, ids: Tensor, levels: Tensor) -> Tensor:
        """What the first block's attention gives all of a cell's tokens."""
        weights, name = self.encoder.weights, f"{BLOCK}.attention.self.value"
        scores = self.scores.take(self.entries(ids, levels)).masked_fill_(ids == PAD, -math.inf)
        pooled = self.weighted_sum(ids, levels, scores.softmax(dim=1))
        values = weights[f"{name}.weight"][:, len(self.per_score) :]
        return F.linear(pooled, values, weights[f"{name}.bias"])

    def factors(self, contexts: Tensor, typical: Tensor) -> CellFactors:
        # The cells take the place of one cell's tokens, which makes one product of many.
        passed = self.encoder._finish_block(0, typical[None], contexts[None, None])[0]
        half = len(self.per_score)
        scales = (passed[:, half] - passed[:, half + 1]) / (2 * typical[:, half])
        return CellFactors(passed[:, :half], scales)

    def cell_factors(self, ids: Tensor, levels: Tensor) -> CellFactors:
        return self.factors(self.contexts(ids, levels), self.typical_tokens(ids, levels))

    def cell_embeddings(self, ids: Tensor, levels: Tensor) -> Tensor:
        """A longer vector is scaled a little less, and a second token tells by how much."""
        contexts, typical = self.contexts(ids, levels), self.typical_tokens(ids, levels)
        cell, gene = typical.chunk(2, dim=1)
        states, scales = self.factors(contexts, typical)
        doubled = self.factors(contexts, torch.cat([cell, math.sqrt(2) * gene], dim=1)).scales
        squares = self.lengths.take(self.entries(ids, levels)).square_()
        excess = squares / gene.square().sum(dim=1, keepdim=True) - 1
        own = scales[:, None] + (doubled - scales)[:, None] * excess
        return torch.cat([states, self.weighted_sum(ids, levels, own * even_shares(ids))], dim=1)

    def in_batches(
        self, work: Callable[[Tensor, Tensor], Answer], ids: Ints, levels: Ints, cells: Ints
    ) -> Iterator[tuple[Ints, Answer]]:
        """Some of the cells at a time, and what `work` makes of their tokens and levels."""

        def read(batch: Ints) -> tuple[Ints, Answer]:
            return batch, work(*self.inputs(trimmed(ids[batch]), levels[batch]))

        size = self.batch_size(ids.shape[1])
        batches = (cells[start : start + size] for start in range(0, len(cells), size))
        return side_by_side(read, batches, self.encoder.device)

    def inputs(self, ids: Ints, levels: Ints) -> tuple[Tensor, Tensor]:
        device = self.encoder.device
        return to_device(ids, device), to_device(levels[:, : ids.shape[1]], device)


def even_shares(ids: Tensor) -> Tensor:
    return (visible := ids != PAD) / visible.sum(dim=1, keepdim=True)
