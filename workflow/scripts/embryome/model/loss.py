"""The objective of training: its batches, its loss, and that loss on held-out cells.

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
from embryome.model.embeddings import mean_over_genes
from embryome.model.encoder import GENE_EMBEDDINGS, OUTPUT_BIAS, Encoder
from embryome.model.hardware import rows_per_batch, side_by_side, to_device
from embryome.model.masking import IGNORED, Masked, mask_tokens
from embryome.model.tokens import PAD, trimmed

TokenLoss = Callable[[Encoder, Tensor, Tensor], Tensor]  # from predictors and labels


class Batch(NamedTuple):
    ids: Tensor
    visible: Tensor | None
    positions: Tensor
    labels: Tensor
    anchors: Tensor | None  # cells x width


def masked_batch(
    encoder: Encoder, ids: Ints, anchor: Tensor | None, *, share: float, rng: np.random.Generator
) -> Batch:
    """`anchor` has a vector for each token, whose mean over a cell is that cell's anchor."""
    masked = mask_tokens(ids, share=share, vocabulary_size=encoder.vocabulary_size, rng=rng)
    targets = to_device(masked.positions, encoder.device), to_device(masked.labels, encoder.device)
    if anchor is not None:
        anchor = F.embedding_bag(to_device(ids, anchor.device), anchor, padding_idx=PAD)
    return Batch(*encoder.inputs(masked.ids), *targets, anchor)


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


def token_losses(encoder: Encoder, masked: Masked) -> Floats:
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
        ids, visible = encoder.inputs(trimmed(batch.ids))
        predictors = encoder.predictors(encoder.gene_embeddings(ids, visible), visible, positions)
        scored = predictors.flatten(0, 1)[to_device(np.flatnonzero(is_scored), encoder.device)]
        labels = to_device(batch.labels[is_scored], encoder.device)
        return torch.cat([*map(cross_entropy, scored.split(slots), labels.split(slots))])

    losses = side_by_side(score, range(0, len(masked.ids), size), encoder.device)
    return torch.cat([*losses]).cpu().numpy().astype(np.float64)
