"""The moments of each gene's cosines, for a model whose embeddings come in two factors.

As a unit vector, a gene's embedding is `a` times its cell's direction beside `b` times its own.
Its cosine between two cells is then `a a' k + b b'`, where `k` is the cells' own cosine. So the
sums over all pairs are weighted sums over cells, and no embedding is ever formed.
"""

import math
from collections.abc import Iterator

import numpy as np
import torch
import torch.nn.functional as F
from scipy import sparse
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.model.factored import Factored
from embryome.model.hardware import to_device
from embryome.model.levels import token_levels
from embryome.model.tokens import PAD, Tokens

COLUMNS_AT_ONCE = 64


def every_gene(tokens: Tokens) -> sparse.csr_matrix:
    """Cells x tokens of count levels. A cell whose counts are not at hand has only its tokens."""
    shape = len(tokens.ids), tokens.vocabulary.size
    found = sparse.csr_matrix(shape, dtype=np.int8)
    if (counts := tokens.molecules) is not None:
        levels = token_levels(counts.data, tokens.ids.shape[1]).astype(np.int8)
        found = sparse.csr_matrix((levels, counts.indices, counts.indptr), shape)
    if (lacking := found.getnnz(axis=1) == 0).any():
        at = np.nonzero((tokens.ids != PAD) & lacking[:, None])
        found += sparse.csr_matrix((np.asarray(tokens.levels)[at], (at[0], tokens.ids[at])), shape)
    return found


def squared_cosine_features(units: Tensor) -> Iterator[Tensor]:
    """A few columns at a time, vectors whose products are the squares of those of `units`."""
    cells, width = units.shape
    if cells < width**2 / 2:
        squares = (units.double() @ units.double().T).square_()
        squares.diagonal().add_(1e-10)
        parts = torch.linalg.cholesky_ex(squares).L.float().split(COLUMNS_AT_ONCE, dim=1)
        yield from (part.contiguous() for part in parts)
        return
    for shift in range(width // 2 + 1):  # every pair of coordinates, with both of its orders
        yield units * units.roll(shift, dims=1) * math.sqrt(1 + bool(2 * shift % width))


class EmbryoFactors:
    def __init__(self, model: Factored, tokens: Tokens) -> None:
        levels, cells = np.asarray(tokens.levels), np.arange(len(tokens.ids))
        batches = model.in_batches(model.cell_factors, tokens.ids, levels, cells)
        states, scales = map(torch.cat, zip(*(found for _, found in batches), strict=True))
        self.model, self.levels = model, every_gene(tokens)
        self.units, self.ratios = F.normalize(states, dim=1), scales / states.norm(dim=1)

    def moments(self, cells: Ints, *, variances: bool) -> tuple[Ints, Ints, Floats, Floats]:
        """The tokens in these cells, how many hold each, and its cosines' mean and variance."""
        by_gene, device = self.levels[cells].tocsc(), self.units.device
        genes = np.flatnonzero(sizes := np.diff(by_gene.indptr))
        sizes, own = sizes[genes], to_device(cells, device)
        rows, starts = (to_device(at, device) for at in (by_gene.indices, by_gene.indptr[genes]))
        entries = np.repeat(genes * self.model.lengths.shape[1], sizes) + by_gene.data
        tangents = self.model.lengths.take(to_device(entries, device)) * self.ratios[own].take(rows)
        a = tangents.square().add_(1).rsqrt_()
        b, units = tangents.mul_(a), self.units[own]

        def squared_sums(columns: Tensor, weights: Tensor) -> Tensor:
            sums = F.embedding_bag(rows, columns, starts, mode="sum", per_sample_weights=weights)
            return torch.linalg.vector_norm(sums, dim=1).double().square()

        def over_pairs(total: Tensor) -> Floats:
            return (total.cpu().numpy() - sizes) / np.where(
                sizes > 1, sizes * (sizes - 1.0), np.nan
            )

        ones = torch.ones(len(cells), 1, device=device)
        mean = over_pairs(squared_sums(units, a) + squared_sums(ones, b))
        if not variances:
            return genes, sizes, mean, np.full(len(genes), np.nan)
        total, weights = 2 * squared_sums(units, a * b) + squared_sums(ones, b * b), a * a
        for columns in squared_cosine_features(units):
            total += squared_sums(columns, weights)
        return genes, sizes, mean, np.where(sizes == 2, 0, (over_pairs(total) - mean**2).clip(0))
