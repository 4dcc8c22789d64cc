"""The training losses in two equal forms: one to compile for a GPU, and one to run as it is."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from embryome.model.embeddings import mean_over_genes
from embryome.model.encoder import GENE_EMBEDDINGS, OUTPUT_BIAS, Encoder
from embryome.model.masking import IGNORED

TokenLoss = Callable[[Encoder, Tensor, Tensor], Tensor]  # from predictors and labels


class Batch(NamedTuple):
    ids: Tensor
    visible: Tensor | None
    positions: Tensor
    labels: Tensor
    anchors: Tensor | None  # cells x width


def drift(hidden: Tensor, visible: Tensor | None, anchors: Tensor) -> Tensor:
    """The mean cosine distance of the cell embeddings from their anchors, once both are centred."""
    cells = mean_over_genes(hidden, visible)
    return 1 - F.cosine_similarity(cells - cells.mean(dim=0), anchors - anchors.mean(dim=0)).mean()


def losses(token_loss: TokenLoss, encoder: Encoder, batch: Batch) -> tuple[Tensor, Tensor]:
    """The masked-token loss, and the drift."""
    hidden = encoder.gene_embeddings(batch.ids, batch.visible)
    predictors = encoder.predictors(hidden, batch.visible, batch.positions)
    loss = token_loss(encoder, predictors, batch.labels)
    if batch.anchors is None:
        return loss, torch.zeros_like(loss)
    return loss, drift(hidden, batch.visible, batch.anchors)


def static_loss(encoder: Encoder, predictors: Tensor, labels: Tensor) -> Tensor:
    """No shape in it depends on the data, as CUDA graphs require."""
    logits = encoder.logits(predictors)
    return F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED)


def compiled_losses(
    *, backend: str = "inductor", mode: str | None = "reduce-overhead"
) -> Callable[[Encoder, Batch], tuple[Tensor, Tensor]]:
    """`losses` as CUDA graphs. Each call overwrites the last one's result and gradients."""
    torch.compiler.reset()  # or a search's many models would exhaust the limit on recompiling
    compiled = torch.compile(losses, backend=backend, mode=mode, fullgraph=True, dynamic=False)

    def replay(encoder: Encoder, batch: Batch) -> tuple[Tensor, Tensor]:
        torch.compiler.cudagraph_mark_step_begin()
        return compiled(static_loss, encoder, batch)

    return replay


class OutputCrossEntropy(torch.autograd.Function):
    """The output layer and its loss, with one vocabulary-wide array where autograd makes six."""

    @staticmethod
    def forward(
        ctx: Any, predictors: Tensor, table: Tensor, bias: Tensor, labels: Tensor
    ) -> Tensor:
        logits = F.linear(predictors, table, bias)
        errors = torch.softmax(logits, dim=1, out=logits)
        truth = torch.arange(len(labels), device=labels.device), labels
        likelihoods = errors[truth].float().clamp(min=torch.finfo(torch.float32).tiny)
        errors[truth] -= 1
        ctx.save_for_backward(predictors, table, errors)
        return -likelihoods.log().mean()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        predictors, table, errors = ctx.saved_tensors
        scale = gradients[0] / len(errors)
        by_table = errors.T @ (predictors * scale)
        return (errors @ table) * scale, by_table, errors.sum(dim=0) * scale, None


def eager_loss(encoder: Encoder, predictors: Tensor, labels: Tensor) -> Tensor:
    is_used = labels != IGNORED
    operands = predictors[is_used], encoder.weights[GENE_EMBEDDINGS], encoder.weights[OUTPUT_BIAS]
    if encoder.mixed_precision:
        return OutputCrossEntropy.apply(*(part.bfloat16() for part in operands), labels[is_used])
    return OutputCrossEntropy.apply(*operands, labels[is_used])


eager_losses = partial(losses, eager_loss)
