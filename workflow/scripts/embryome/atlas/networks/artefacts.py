"""Networks with no biology in them, which show what a method's own quirks would give."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy import sparse
from torch import Tensor

from embryome.arrays import Ints
from embryome.model.encoder import Encoder
from embryome.model.levels import leading_tokens
from embryome.model.tokens import Tokens


class RankProximity(Encoder):
    """Stands in for a model, and attends to a gene only by how near it is in rank."""

    def mean_attention(
        self, ids: Tensor, visible: Tensor | None, ranks: Tensor, levels: Tensor | None = None
    ) -> Tensor:
        places = ranks.float()
        nearness = (places[:, :, None] - places[:, None, :]).abs_().add_(1).reciprocal_()
        if visible is not None:
            nearness *= visible[:, None, :]
        return nearness.div_(nearness.sum(dim=2, keepdim=True))


def with_shuffled_counts(
    tokens: Tokens, groups: Iterable[Ints], rng: np.random.Generator
) -> Tokens:
    """Deals each gene's counts at random among the cells of each group. Other cells keep none.

    Every gene is then as common as it was in each group, and no two vary together.
    """
    counts = sparse.csr_matrix(tokens.counts.shape, dtype=tokens.counts.dtype)
    for cells in groups:
        own = tokens.counts[cells].tocsc()
        rows = np.concatenate([rng.choice(cells, n, replace=False) for n in np.diff(own.indptr)])
        counts += sparse.csc_matrix((own.data, rows, own.indptr), shape=counts.shape).tocsr()
    if tokens.levels is None:
        return replace(tokens, molecules=counts)
    most, weights = tokens.ids.shape[1], tokens.vocabulary.weight_of_token
    ids, levels = leading_tokens(counts, weights, length=most, max_tokens=most)
    return replace(tokens, ids=ids, levels=levels, molecules=counts)
