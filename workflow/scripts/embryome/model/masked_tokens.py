"""The paper's task: a masked gene is predicted from the rest of its cell.

The loss has two equal forms: one to compile for a GPU, and one to run as it is.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from embryome.arrays import Floats, Ints
from embryome.model.encoder import GENE_EMBEDDINGS, OUTPUT_BIAS, Encoder
from embryome.model.hardware import rows_per_batch, side_by_side, to_device
from embryome.model.masking import IGNORED, Masked, mask_tokens
from embryome.model.split import CellSplit
from embryome.model.tokens import Tokens, rows_of, trimmed

TokenLoss = Callable[[Encoder, Tensor, Tensor], Tensor]  # from predictors and labels


class MaskedBatch(NamedTuple):
    ids: Tensor
    visible: Tensor | None
    levels: Tensor | None
    positions: Tensor
    labels: Tensor


def masked_loss(token_loss: TokenLoss, encoder: Encoder, batch: MaskedBatch) -> Tensor:
    hidden = encoder.gene_embeddings(batch.ids, batch.visible, batch.levels)
    predictors = encoder.predictors(hidden, batch.visible, batch.positions)
    return token_loss(encoder, predictors, batch.labels)


def static_token_loss(encoder: Encoder, predictors: Tensor, labels: Tensor) -> Tensor:
    """No shape in it depends on the data, as CUDA graphs require."""
    logits = encoder.logits(predictors)
    return F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=IGNORED)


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
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor | None, Tensor, None]:
        predictors, table, errors = ctx.saved_tensors
        scale = gradients[0] / len(errors)
        by_table = errors.T @ (predictors * scale) if ctx.needs_input_grad[1] else None
        return (errors @ table) * scale, by_table, errors.sum(dim=0) * scale, None


def eager_token_loss(encoder: Encoder, predictors: Tensor, labels: Tensor) -> Tensor:
    is_used = labels != IGNORED
    operands = predictors[is_used], encoder.weights[GENE_EMBEDDINGS], encoder.weights[OUTPUT_BIAS]
    if encoder.mixed_precision:
        return OutputCrossEntropy.apply(*(part.bfloat16() for part in operands), labels[is_used])
    return OutputCrossEntropy.apply(*operands, labels[is_used])


def token_losses(encoder: Encoder, masked: Masked, levels: Ints | None = None) -> Floats:
    """The loss in each slot that has a label, cell by cell."""
    size = encoder.batch_size(masked.ids.shape[1])
    # A slot's logits are held as they come, in float32, and as log probabilities.
    slots = rows_per_batch(encoder.device, row_bytes=10 * encoder.vocabulary_size)

    def cross_entropy(predictors: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(encoder.logits(predictors).float(), labels, reduction="none")

    def score(start: int) -> torch.Tensor:
        batch = masked[start : start + size]
        is_scored = batch.labels != IGNORED
        positions = to_device(batch.positions * is_scored, encoder.device)
        inputs = encoder.inputs(trimmed(batch.ids), rows_of(levels, slice(start, start + size)))
        predictors = encoder.predictors(encoder.gene_embeddings(*inputs), inputs[1], positions)
        scored = predictors.flatten(0, 1)[to_device(np.flatnonzero(is_scored), encoder.device)]
        labels = to_device(batch.labels[is_scored], encoder.device)
        return torch.cat([*map(cross_entropy, scored.split(slots), labels.split(slots))])

    losses = side_by_side(score, range(0, len(masked.ids), size), encoder.device)
    return torch.cat([*losses]).cpu().numpy().astype(np.float64)


class MaskedTokens:
    betas = 0.9, 0.999
    eager_loss = staticmethod(partial(masked_loss, eager_token_loss))
    static_loss = staticmethod(partial(masked_loss, static_token_loss))

    def __init__(self, tokens: Tokens, split: CellSplit, *, mask_share: float) -> None:
        self.tokens, self.split, self.cells, self.share = tokens, split, split.training, mask_share
        self.parameters: list[Tensor] = []

    def decays(self, **_: float) -> list[float]:
        return []

    def batch(
        self, encoder: Encoder, cells: Ints, rng: np.random.Generator, *, is_static: bool
    ) -> MaskedBatch:
        ids = self.tokens.ids[cells] if is_static else trimmed(self.tokens.ids[cells])
        size, device = encoder.vocabulary_size, encoder.device
        masked = mask_tokens(ids, share=self.share, vocabulary_size=size, rng=rng)
        inputs = encoder.inputs(masked.ids, rows_of(self.tokens.levels, cells))
        return MaskedBatch(
            *inputs, to_device(masked.positions, device), to_device(masked.labels, device)
        )

    def held_out_loss(self, encoder: Encoder) -> float:
        levels = rows_of(self.tokens.levels, self.split.held_out)
        return float(token_losses(encoder, self.split.questions, levels).mean())
