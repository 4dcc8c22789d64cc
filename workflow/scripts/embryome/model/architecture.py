"""A new Zebraformer, with random weights."""

from dataclasses import dataclass

import torch
from transformers import BertConfig, BertForMaskedLM

from embryome.errors import InputError
from embryome.model.encoder import LAYER_NORM_EPS
from embryome.model.tokens import PAD


@dataclass(frozen=True)
class Architecture:
    width: int
    layers: int
    heads: int
    feed_forward: int
    dropout: float = 0.0
    attention_dropout: float = 0.0

    def __post_init__(self) -> None:
        if self.width % self.heads:
            raise InputError(
                f"Config: a model's width ({self.width}) must be a multiple of its number of "
                f"heads ({self.heads}). Change `width` or `heads`."
            )


def new_model(
    architecture: Architecture, *, vocabulary_size: int, max_tokens: int, seed: int
) -> BertForMaskedLM:
    torch.manual_seed(seed)
    config = BertConfig(
        vocab_size=vocabulary_size,
        hidden_size=architecture.width,
        num_hidden_layers=architecture.layers,
        num_attention_heads=architecture.heads,
        intermediate_size=architecture.feed_forward,
        hidden_dropout_prob=architecture.dropout,
        attention_probs_dropout_prob=architecture.attention_dropout,
        max_position_embeddings=max_tokens,
        layer_norm_eps=LAYER_NORM_EPS,
        pad_token_id=PAD,
        tie_word_embeddings=True,
    )
    return BertForMaskedLM(config)
