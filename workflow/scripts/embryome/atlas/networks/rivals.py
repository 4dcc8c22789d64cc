"""Gene networks that need no model, pruned by the same code as attention."""

import numpy as np
import torch
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.attention import strongest_edges
from embryome.atlas.networks.edges import Method, StrongestEdges
from embryome.atlas.networks.samples import SampledCounts
from embryome.model.encoder import Encoder
from embryome.model.hardware import rows_held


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


def coexpression_network(counts: Floats, *, per_gene: int, device: torch.device) -> StrongestEdges:
    """Positive Pearson correlations of log(1 + count), from cells x genes at one depth."""
    logs = torch.from_numpy(counts).to(device).log1p()
    # The floor keeps the rounding error of a constant gene from passing for a signal.
    standard = torch.nn.functional.normalize(logs - logs.mean(dim=0), dim=0, eps=1e-2)
    n_genes = counts.shape[1]
    size = rows_held(device, rows=n_genes, row_bytes=4 * n_genes)
    bands = ((band @ standard).clamp_(min=0) for band in standard.T.split(size))
    return strongest_edges(bands, np.ones(n_genes, np.int64), per_gene=per_gene)


def by_coexpression(counts: SampledCounts, *, device: torch.device) -> Method:
    def method(cells: Ints, genes: Ints, *, per_gene: int) -> StrongestEdges:
        return coexpression_network(counts.dense(cells, genes), per_gene=per_gene, device=device)

    return method
