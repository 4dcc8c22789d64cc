"""The arithmetic of `BertForMaskedLM` on its own weights, in pieces, so that unused ones can go.

It needs torch alone, which spares each inference job the import of transformers.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from embryome.arrays import Ints
from embryome.model.hardware import cells_per_batch, rows_per_batch, to_device
from embryome.model.tokens import PAD, PAIRED_TOKENS

GENE_EMBEDDINGS = "bert.embeddings.word_embeddings.weight"
OUTPUT_BIAS = "cls.predictions.bias"
LAYER_NORM_EPS = 1e-12
BY_LEVEL = "position_ids_are_count_levels"  # a key of config.json
CELL_HEAD = "cell_head"
FEWEST_FOR_ONEDNN = 2**15  # entries. With fewer, setting it up takes longer than the product.


def cell_head(directions: Tensor, weights: Mapping[str, Tensor], prefix: str = "") -> Tensor:
    def linear(name: str, values: Tensor) -> Tensor:
        return F.linear(values, weights[f"{prefix}{name}.weight"], weights[f"{prefix}{name}.bias"])

    predictors = linear(
        "out", directions + linear("contract", F.gelu(linear("expand", directions)))
    )
    return predictors - predictors.mean(dim=-1, keepdim=True)


@dataclass(frozen=True)
class Encoder:
    """`visible` says which positions are not padding, and is None when all are."""

    weights: Mapping[str, Tensor]
    layers: int
    heads: int
    mixed_precision: bool = False
    dropout: float = 0.0
    attention_dropout: float = 0.0
    by_level: bool = False  # if so, positions are count levels, and the first block only pools

    @classmethod
    def of(cls, model: Any, *, mixed_precision: bool = False, training: bool = False) -> Self:
        """Shares a `BertForMaskedLM`'s parameters, so that gradients reach them."""
        config = model.config
        return cls(
            dict(model.named_parameters()),
            config.num_hidden_layers,
            config.num_attention_heads,
            mixed_precision,
            config.hidden_dropout_prob if training else 0.0,
            config.attention_probs_dropout_prob if training else 0.0,
            getattr(config, BY_LEVEL, False),
        )

    def for_inference(self) -> Self:
        """With the blocks' matrices rounded once, where mixed precision would for each batch."""
        rounded = {
            name: weight.detach().bfloat16()
            for name, weight in self.weights.items()
            if self.mixed_precision and ".layer." in name and "LayerNorm" not in name
        }
        return replace(self, weights={**self.weights, **rounded})

    @property
    def device(self) -> torch.device:
        return self.weights[GENE_EMBEDDINGS].device

    @property
    def width(self) -> int:
        return self.weights[GENE_EMBEDDINGS].shape[1]

    @property
    def vocabulary_size(self) -> int:
        return self.weights[GENE_EMBEDDINGS].shape[0]

    def batch_size(self, max_tokens: int) -> int:
        """Cells for inference, from a bound on the float32 arrays that a block holds at once."""
        inner = (len(weight) for name, weight in self.weights.items() if "intermediate" in name)
        per_token = 10 * self.width + 2 * max(inner, default=0)
        if self.by_level and max_tokens > PAIRED_TOKENS:
            wanted = 2**14 if self.device.type == "cpu" else 2**20
            fitting = rows_per_batch(self.device, row_bytes=4 * max_tokens * per_token)
            return max(1, min(wanted // max_tokens, fitting))
        per_pair = self.heads * (self.layers + 1) + 6  # the scores, their mean and its indices
        cell_bytes = 4 * max_tokens * (per_token + max_tokens * per_pair)
        return cells_per_batch(self.device, max_tokens=max_tokens, cell_bytes=cell_bytes)

    def precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.mixed_precision)

    def inputs(
        self, ids: Ints, levels: Ints | None = None
    ) -> tuple[Tensor, Tensor | None, Tensor | None]:
        """A batch on the device, its `visible`, and its levels, cut to the same length."""
        on_device = to_device(ids, self.device)
        visible = None if ids.all() else on_device != PAD  # the fastest kernels take no mask
        if levels is None:
            return on_device, visible, None
        return on_device, visible, to_device(levels[:, : ids.shape[1]], self.device)

    def gene_embeddings(
        self, ids: Tensor, visible: Tensor | None, levels: Tensor | None = None
    ) -> Tensor:
        """The penultimate layer, for which the last block never runs."""
        with self.precision():
            return self._through(self.layers - 1, ids, visible, levels)

    def cell_states(self, ids: Tensor, levels: Tensor) -> Tensor:
        """The half of a cell's embedding that the head reads, with zeros for the other half.

        All of a cell's tokens hold it alike, so only the first passes through the block.
        """
        hidden = self._embed(ids, levels, levels)
        state = self._finish_block(0, hidden[:, :1], self._pooled(hidden, ids != PAD))[:, 0]
        return F.pad(state[:, : self.width // 2], (0, self.width // 2))

    def molecule_logits(self, cells: Tensor, genes: Tensor | None = None) -> Tensor:
        """From cell embeddings, the logits of these tokens, or else of all."""
        table, bias = self.weights[GENE_EMBEDDINGS], self.weights[OUTPUT_BIAS]
        if genes is not None:
            table, bias = table.index_select(0, genes), bias.index_select(0, genes)
        return F.linear(self.cell_predictors(cells), table, bias)

    def cell_predictors(self, cells: Tensor) -> Tensor:
        """What the output layer sees of a cell. Only the direction of its state counts."""
        half = self.width // 2
        directions = F.normalize(cells[..., :half], dim=-1) * math.sqrt(half)
        return F.pad(cell_head(directions, self.weights, f"{CELL_HEAD}."), (half, 0))

    def predictors(self, hidden: Tensor, visible: Tensor | None, positions: Tensor) -> Tensor:
        """From gene embeddings, what the output layer sees at the last block's only queries."""
        with self.precision():
            asking = self._at(hidden, positions)
            return self._transform(self._block(self.layers - 1, asking, hidden, visible))

    def logits(self, predictors: Tensor) -> Tensor:
        with self.precision():
            return F.linear(predictors, self.weights[GENE_EMBEDDINGS], self.weights[OUTPUT_BIAS])

    @torch.no_grad()
    def mean_attention(
        self, ids: Tensor, visible: Tensor | None, ranks: Tensor, levels: Tensor | None = None
    ) -> Tensor:
        """Cells x queries x keys, over all heads and layers, for tokens in any order.

        A block that only pools attends alike from every query, and is left out.
        """
        sums = []
        with self.precision():
            hidden = self._embed(ids, ranks, levels)
            if self.by_level:
                hidden = self._block(0, hidden, hidden, visible)
            for layer in range(self.by_level, self.layers):
                rounded = self._rounded(hidden)
                scores = self._scores(layer, rounded, rounded, visible)
                attention = torch.softmax(scores, dim=-1, out=scores)
                if layer < self.layers - 1:
                    context = attention @ self._project(layer, "value", rounded)
                    hidden = self._finish_block(layer, hidden, context)
                sums.append(reduce(Tensor.add_, attention.unbind(dim=1)))
        return reduce(Tensor.add_, sums).float().div_(len(sums) * self.heads)

    def _rounded(self, hidden: Tensor) -> Tensor:
        return hidden.bfloat16() if self.mixed_precision else hidden

    def _linear(self, name: str, hidden: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        is_large = hidden.is_cpu and hidden.numel() >= FEWEST_FOR_ONEDNN
        if is_large and not (self.mixed_precision or torch.is_grad_enabled()):
            # The same product. Dilation sends it to oneDNN, which is twice as fast as MKL on AMD.
            image = hidden[:, None].permute(0, 3, 1, 2)
            return F.conv2d(image, weight[:, :, None, None], bias, dilation=2)[:, :, 0].mT
        return F.linear(hidden, weight, bias)

    def _norm(self, name: str, hidden: Tensor) -> Tensor:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return F.layer_norm(hidden, scale.shape, scale, shift, LAYER_NORM_EPS)

    def _drop(self, hidden: Tensor) -> Tensor:
        return F.dropout(hidden, self.dropout) if self.dropout else hidden

    def _at(self, hidden: Tensor, positions: Tensor) -> Tensor:
        return hidden.gather(1, positions[:, :, None].expand(-1, -1, self.width))

    def _transform(self, hidden: Tensor) -> Tensor:
        transformed = F.gelu(self._linear("cls.predictions.transform.dense", hidden))
        return self._norm("cls.predictions.transform.LayerNorm", transformed.float())

    def _through(
        self, blocks: int, ids: Tensor, visible: Tensor | None, levels: Tensor | None
    ) -> Tensor:
        hidden = self._embed(ids, torch.arange(ids.shape[1], device=ids.device), levels)
        for layer in range(blocks):
            hidden = self._block(layer, hidden, hidden, visible)
        return hidden

    def _embed(self, ids: Tensor, ranks: Tensor, levels: Tensor | None) -> Tensor:
        if self.by_level != (levels is not None):
            raise ValueError("the tokens were made for a model with another kind of position")
        segment = self.weights["bert.embeddings.token_type_embeddings.weight"][0]
        table = self.weights["bert.embeddings.position_embeddings.weight"] + segment
        places = F.embedding(ranks if levels is None else levels, table)
        summed = F.embedding(ids, self.weights[GENE_EMBEDDINGS], PAD).add_(places)
        return self._drop(self._norm("bert.embeddings.LayerNorm", summed))

    def _project(self, layer: int, role: str, hidden: Tensor) -> Tensor:
        projected = self._linear(f"bert.encoder.layer.{layer}.attention.self.{role}", hidden)
        return projected.unflatten(-1, (self.heads, -1)).transpose(1, 2)

    def _pooled(self, hidden: Tensor, visible: Tensor | None) -> Tensor:
        """The first block's context where its query is a constant, in time linear in the tokens."""
        name, size = "bert.encoder.layer.0.attention.self", self.width // self.heads
        keys, values, query, shift = (
            self.weights[f"{name}.{part}"].view(self.heads, size, -1)
            for part in ("key.weight", "value.weight", "query.bias", "value.bias")
        )
        scores = (hidden @ (query * keys).sum(dim=1).T).mT / math.sqrt(size)
        if visible is not None:
            scores = scores.masked_fill(~visible[:, None, :], -math.inf)
        return (scores.softmax(dim=-1) @ hidden)[:, :, None] @ values.mT + shift.mT

    def _block(self, layer: int, asking: Tensor, hidden: Tensor, visible: Tensor | None) -> Tensor:
        if self.by_level and layer == 0:
            return self._finish_block(layer, asking, self._pooled(hidden, visible))
        values = self._project(layer, "value", hidden)
        if self.mixed_precision and self.device.type == "cpu":
            # In bfloat16 on a CPU, torch's fused kernel takes two to three times as long.
            attention = self._scores(layer, asking, hidden, visible).softmax(dim=-1)
            context = F.dropout(attention, self.attention_dropout) @ values
        else:
            context = F.scaled_dot_product_attention(
                self._project(layer, "query", asking),
                self._project(layer, "key", hidden),
                values,
                attn_mask=None if visible is None else visible[:, None, None, :],
                dropout_p=self.attention_dropout,
            )
        return self._finish_block(layer, asking, context)

    def _scores(self, layer: int, asking: Tensor, hidden: Tensor, visible: Tensor | None) -> Tensor:
        queries = self._project(layer, "query", asking) / math.sqrt(self.width // self.heads)
        scores = queries @ self._project(layer, "key", hidden).transpose(2, 3)
        if visible is None:
            return scores
        return scores.add_(torch.where(visible, 0, -math.inf).to(scores)[:, None, None, :])

    def _finish_block(self, layer: int, hidden: Tensor, context: Tensor) -> Tensor:
        name = f"bert.encoder.layer.{layer}"
        hidden = self._add(f"{name}.attention.output", hidden, context.transpose(1, 2).flatten(2))
        expanded = F.gelu(self._linear(f"{name}.intermediate.dense", hidden))
        return self._add(f"{name}.output", hidden, expanded)

    def _add(self, name: str, residual: Tensor, update: Tensor) -> Tensor:
        update = self._drop(self._linear(f"{name}.dense", update))
        return self._norm(f"{name}.LayerNorm", residual + update)
