"""The path from a cell's genes to its embedding and back, in a form that is quick to train.

It is a weighted mean of gene vectors and two small networks. `as_bert` writes it into a BERT.
"""

import math
from typing import Any, TypeAlias

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import csr_matrix
from torch import Tensor, nn

from embryome.arrays import Floats
from embryome.model.encoder import cell_head
from embryome.model.sparse_products import over_columns, over_rows

# From weights that sum to 1 in each cell: a sparse matrix, or padded tokens and their weights.
Pool: TypeAlias = csr_matrix | tuple[Tensor, Tensor]


class WeightedSums(torch.autograd.Function):
    """On a CPU, these products take a fraction of the time of `embedding_bag`'s gradient."""

    @staticmethod
    def forward(ctx: Any, table: Tensor, weights: csr_matrix) -> Tensor:
        ctx.weights = weights
        return torch.from_numpy(over_columns(weights, table.detach().numpy()))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return torch.from_numpy(over_rows(ctx.weights, gradients[0].numpy())), None


def standardised(vectors: Tensor) -> Tensor:
    return F.layer_norm(vectors, vectors.shape[-1:], eps=1e-10)


class CellModel(nn.Module):
    def __init__(self, shares: Floats, *, width: int, feed_forward: int, batches: int) -> None:
        """`shares` are the tokens' mean shares, from which the output starts."""
        super().__init__()
        self.table = nn.Parameter(0.02 * torch.randn(len(shares), width))
        self.mix = nn.Linear(width, width, bias=False)
        self.expand, self.contract = nn.Linear(width, feed_forward), nn.Linear(feed_forward, width)
        self.head = nn.ModuleDict(
            {
                "expand": nn.Linear(width, feed_forward),
                "contract": nn.Linear(feed_forward, width),
                "out": nn.Linear(width, width),
            }
        )
        nn.init.eye_(self.mix.weight)
        nn.init.eye_(self.head["out"].get_parameter("weight"))
        self.bias = nn.Parameter(torch.from_numpy(np.log(shares, dtype=np.float32)))
        self.offsets = nn.Parameter(torch.zeros(batches, len(shares))) if batches > 1 else None

    def pooled(self, pool: Pool) -> Tensor:
        if isinstance(pool, tuple):
            means = F.embedding_bag(pool[0], self.table, mode="sum", per_sample_weights=pool[1])
        else:
            means = WeightedSums.apply(self.table, pool)
        return self.mix(means - means.mean(dim=1, keepdim=True))

    def encoded(self, hidden: Tensor) -> Tensor:
        return hidden + self.contract(F.gelu(self.expand(hidden)))

    def embed(self, pool: Pool, noise: Tensor | float = 0.0) -> Tensor:
        return standardised(self.encoded(standardised(self.pooled(pool)) + noise))

    def logits(
        self, centred: Tensor, batches: Tensor, genes: Tensor, noise: Tensor | float = 0.0
    ) -> Tensor:
        directions = F.normalize(centred) * math.sqrt(centred.shape[1]) + noise
        predictors = cell_head(directions, dict(self.head.named_parameters()))
        table, bias = self.table.index_select(0, genes), self.bias.index_select(0, genes)
        logits = F.linear(predictors, table, bias)
        if self.offsets is None:
            return logits
        return logits + self.offsets.index_select(1, genes).index_select(0, batches)
