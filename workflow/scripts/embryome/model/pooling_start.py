"""A start for the hidden-molecule task, from which a cell is already the mean of its genes."""

import numpy as np
import torch
from transformers import BertForMaskedLM

from embryome.arrays import Floats
from embryome.model.encoder import GENE_EMBEDDINGS, OUTPUT_BIAS
from embryome.model.gene_axes import GeneAxes

PRIOR_TOTAL = 20
TYPICAL_GENES = 4000
# The informed part of a typical gene's embedding, and the part that all tokens share. With that
# second part, a layer norm leaves an informative gene longer than one that says nothing.
GENE_SCALE, SHARED_LENGTH = 0.15, 0.3
TOKEN_GAIN, POOLING_GAIN = 3.0, 4.0


@torch.no_grad()
def start_pooling(model: BertForMaskedLM, shares: Floats, axes: GeneAxes | None) -> None:
    """`shares` are the mean shares of the tokens. With `axes`, genes start along them."""
    weights, width = dict(model.named_parameters()), model.config.hidden_size
    weights[OUTPUT_BIAS].copy_(torch.from_numpy(np.log(shares)))
    if axes is not None and axes.loadings.size:
        directions = (axes.loadings / np.sqrt(axes.totals[:, None] + PRIOR_TOTAL))[:, : width - 1]
        typical = directions[np.argsort(-axes.information)[:TYPICAL_GENES]].std()
        informed = torch.from_numpy(GENE_SCALE * directions / max(typical, 1e-12))
        weights[GENE_EMBEDDINGS][:, : informed.shape[1]] += informed
    weights["bert.embeddings.position_embeddings.weight"].zero_()
    weights["bert.embeddings.token_type_embeddings.weight"].zero_()[:, -1] = SHARED_LENGTH
    weights["bert.embeddings.LayerNorm.weight"][:-1] = TOKEN_GAIN

    pooling = f"bert.encoder.layer.{model.config.num_hidden_layers - 2}.attention"
    weights[f"{pooling}.self.value.weight"].copy_(torch.eye(width))
    weights[f"{pooling}.output.dense.weight"].copy_(POOLING_GAIN * torch.eye(width))[-1] = 0
    weights["cls.predictions.transform.dense.weight"].normal_(std=(3 * width) ** -0.5)
    weights["cls.predictions.transform.LayerNorm.weight"].fill_(0.5)

    # The last block starts by attending to the genes that are most like the query.
    last = f"bert.encoder.layer.{model.config.num_hidden_layers - 1}.attention.self"
    rotation = torch.linalg.qr(torch.randn(width, width)).Q
    for role in ("query", "key"):
        weights[f"{last}.{role}.weight"].copy_(rotation)
