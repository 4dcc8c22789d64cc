"""A new Zebraformer, with random weights."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import torch
from transformers import BertConfig, BertForMaskedLM

from embryome.model.encoder import BY_LEVEL, LAYER_NORM_EPS
from embryome.model.tokens import PAD

BERT_NAMES = {
    "width": "hidden_size",
    "layers": "num_hidden_layers",
    "heads": "num_attention_heads",
    "feed_forward": "intermediate_size",
    "dropout": "hidden_dropout_prob",
    "attention_dropout": "attention_probs_dropout_prob",
}


@dataclass(frozen=True)
class Architecture:
    """The `model` section of the config."""

    width: int
    layers: int
    heads: int
    feed_forward: int
    dropout: float
    attention_dropout: float

    @classmethod
    def of(cls, config: Mapping[str, Any]) -> Self:
        """From a stored model's `config.json`."""
        return cls(**{name: config[key] for name, key in BERT_NAMES.items()})


def new_model(
    architecture: Architecture,
    *,
    vocabulary_size: int,
    max_tokens: int,
    seed: int,
    by_level: bool = False,
) -> BertForMaskedLM:
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=vocabulary_size,
        **{key: getattr(architecture, name) for name, key in BERT_NAMES.items()},
        max_position_embeddings=max_tokens,
        layer_norm_eps=LAYER_NORM_EPS,
        pad_token_id=PAD,
        tie_word_embeddings=True,
        **{BY_LEVEL: True} if by_level else {},
    )
    return BertForMaskedLM(config)
