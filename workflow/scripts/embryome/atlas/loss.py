"""The masked-token loss in two equal forms: one to compile for a GPU, and one to run as it is."""

from collections.abc import Callable
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor

from embryome.atlas.encoder import GENE_EMBEDDINGS, OUTPUT_BIAS, Encoder
from embryome.atlas.masking import IGNORED


def static_loss(
    encoder: Encoder, ids: Tensor, visible: Tensor | None, positions: Tensor, labels: Tensor
) -> Tensor:
    """No shape in it depends on the data, as CUDA graphs require."""
    logits = encoder.logits(encoder.predictors(ids, visible, positions))
    return F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED)


def compiled_loss(
    *, backend: str = "inductor", mode: str | None = "reduce-overhead"
) -> Callable[..., Tensor]:
    """`static_loss` as CUDA graphs. Each call overwrites the last one's result and gradients."""
    torch.compiler.reset()  # or a search's many models would exhaust the limit on recompiling
    compiled = torch.compile(static_loss, backend=backend, mode=mode, fullgraph=True, dynamic=False)

    def replay(*arguments: Any) -> Tensor:
        torch.compiler.cudagraph_mark_step_begin()
        return compiled(*arguments)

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


def eager_loss(
    encoder: Encoder, ids: Tensor, visible: Tensor | None, positions: Tensor, labels: Tensor
) -> Tensor:
    is_used = labels != IGNORED
    predictors = encoder.predictors(ids, visible, positions)[is_used]
    operands = predictors, encoder.weights[GENE_EMBEDDINGS], encoder.weights[OUTPUT_BIAS]
    if encoder.mixed_precision:
        return OutputCrossEntropy.apply(*(part.bfloat16() for part in operands), labels[is_used])
    return OutputCrossEntropy.apply(*operands, labels[is_used])
