"""Writes a trained `CellModel` into the first block of a stock `BertForMaskedLM`.

The first half of the width holds the cell, and the second the gene. Every query of that block is
the same, so its attention is the weighted mean. The last block starts by attending to like genes.
"""

import copy
import math
from typing import Any

import torch
from transformers import BertForMaskedLM

from embryome.model.cell_model import CellModel, Pool, standardised
from embryome.model.encoder import CELL_HEAD
from embryome.model.hardware import floats_to_device
from embryome.model.levels import LEVEL_WEIGHTS, pool_weights
from embryome.model.tokens import FIRST_GENE, Vocabulary

# Two constant entries this large make the embeddings' layer norm all but linear.
BALLAST = 50.0
SCORE_SCALE = 100.0  # keeps the entry that carries a token's log weight small
# The cell's half outweighs the gene's by this much, so each token's layer norm is the cell's own.
DOMINANCE = 50.0


def root_mean_square(values: torch.Tensor) -> torch.Tensor:
    return values.square().mean().sqrt().clamp(min=1e-12)


def write_embeddings(
    inputs: Any, table: torch.Tensor, spread: torch.Tensor, vocabulary: Vocabulary
) -> None:
    """Entries 0 and 1 hold the ballast, and 2 and 3 the log of a token's weight in the mean."""
    half, device = table.shape[1], table.device
    signs, divisor = floats_to_device([1, -1], device), BALLAST / math.sqrt(half)
    weights = floats_to_device(pool_weights(vocabulary.weight_of_token)[:, None], device)
    levels = floats_to_device(LEVEL_WEIGHTS[: len(inputs.position_embeddings.weight), None], device)
    inputs.word_embeddings.weight[:, half:] = table
    inputs.word_embeddings.weight[:, 2:4] = weights.log() * signs
    inputs.position_embeddings.weight[: len(levels), 2:4] = levels.log() * signs
    inputs.token_type_embeddings.weight[:, :2] = BALLAST * signs
    inputs.LayerNorm.weight[half:] = divisor / spread
    inputs.LayerNorm.weight[2:4] = divisor / SCORE_SCALE


@torch.no_grad()
def write_into(
    bert: BertForMaskedLM, cells: CellModel, vocabulary: Vocabulary, *, sample: Pool
) -> None:
    """`sample` holds typical cells, which set the scales and the origin of the embeddings."""
    half, heads = cells.table.shape[1], bert.config.num_attention_heads
    cell, gene, size = slice(half), slice(half, None), 2 * half // heads
    eye = torch.eye(half, device=cells.table.device)
    centring, (first, last) = eye - 1 / half, bert.bert.encoder.layer
    for parameter in (*bert.bert.embeddings.parameters(), *first.parameters()):
        parameter.zero_()

    table = cells.table @ centring
    table[:FIRST_GENE] = 0  # a masked gene adds nothing to its cell
    spread = root_mean_square(cells.bias.softmax(dim=0).sqrt()[:, None] * table) * len(table) ** 0.5
    write_embeddings(bert.bert.embeddings, table, spread, vocabulary)

    attention, merge = first.attention.self, first.attention.output
    attention.query.bias[::size] = math.sqrt(size)
    attention.key.weight[::size, 2] = SCORE_SCALE
    attention.value.weight[cell, gene] = eye
    pooled = cells.pooled(sample)
    usual = (pooled @ centring).square().mean(dim=1).sqrt().median().clamp(min=1e-12) / spread
    merge.dense.weight[cell, cell] = DOMINANCE / usual * centring @ cells.mix.weight
    merge.LayerNorm.weight.fill_(math.sqrt(0.5))

    first.intermediate.dense.weight[:, cell] = cells.expand.weight
    first.intermediate.dense.bias[:] = cells.expand.bias
    first.output.dense.weight[cell] = centring @ cells.contract.weight
    first.output.dense.bias[cell] = centring @ cells.contract.bias
    encoded = cells.encoded(standardised(pooled))
    first.output.LayerNorm.weight[cell] = math.sqrt(0.5)
    growth = root_mean_square(encoded @ centring)
    first.output.LayerNorm.weight[gene] = math.sqrt(0.5) * DOMINANCE * growth / 2
    first.output.LayerNorm.bias[cell] = -standardised(encoded).mean(dim=0)

    for role in (last.attention.self.query, last.attention.self.key):
        role.weight[:, gene] += 2 * half**-0.25 * torch.cat([eye, eye])
    bert.cls.predictions.bias[:] = cells.bias
    bert.cls.predictions.transform.LayerNorm.weight[cell] = 0
    bert.add_module(CELL_HEAD, copy.deepcopy(cells.head))
