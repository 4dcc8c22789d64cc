"""How well a model predicts masked genes in held-out cells, beside what needs no model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.model.baselines import RankRule, gene_frequencies, swap_for_matching_medians
from embryome.model.encoder import Encoder
from embryome.model.loss import token_losses
from embryome.model.masking import IGNORED, CellSplit, at_mask_tokens, mask_tokens
from embryome.model.split import configured_split
from embryome.model.tokens import PAD, Tokens
from embryome.streams import stream

MAX_CELLS_FOR_RANK_RULE = 20_000


def question_losses(
    encoder: Encoder, tokens: Tokens, split: CellSplit, *, rng: np.random.Generator
) -> tuple[Ints, dict[str, Floats]]:
    """For each position where the model sees the mask token, its held-out cell and its losses."""
    questions, medians = split.questions, tokens.vocabulary.medians
    cells, slots = np.nonzero(questions.labels != IGNORED)
    genes, positions = questions.labels[cells, slots], questions.positions[cells, slots]

    size = tokens.vocabulary.size
    frequencies = gene_frequencies(tokens.ids, split.training, vocabulary_size=size)
    sample = rng.permutation(split.training)[:MAX_CELLS_FOR_RANK_RULE]
    rule = RankRule.fit(tokens.ids[sample], frequencies, medians)
    previous = np.where(positions > 0, tokens.ids[split.held_out[cells], positions - 1], PAD)
    swapped_previous = swap_for_matching_medians(previous, frequencies, medians, rng=rng)
    swapped = swap_for_matching_medians(questions.ids, frequencies, medians, rng=rng)

    return cells, {
        "validation_loss": token_losses(encoder, questions),
        "frequency_baseline_loss": -np.log(frequencies[genes]),
        "rank_baseline_loss": -np.log(rule.probabilities(previous, genes)),
        "swapped_context_loss": token_losses(encoder, replace(questions, ids=swapped)),
        "swapped_rank_baseline_loss": -np.log(rule.probabilities(swapped_previous, genes)),
    }


def model_quality(
    encoder: Encoder, tokens: Tokens, settings: Mapping[str, Any]
) -> dict[str, float]:
    """Mean losses in nats, all at the same positions of the cells that `settings` hold out."""
    split, rng = configured_split(tokens, settings), stream(settings["seed"], "atlas.model_quality")
    cells, losses = question_losses(encoder, tokens, split, rng=rng)
    gains = losses["frequency_baseline_loss"] - losses["validation_loss"]
    # Tokens of one cell are not independent, so the error comes from sums over cells.
    deviations = np.bincount(cells, gains - gains.mean(), minlength=len(split.held_out))
    gain_error = np.sqrt(len(deviations) * deviations.var(ddof=1)) / len(gains)
    return {name: float(values.mean()) for name, values in losses.items()} | {
        "gain_over_frequencies": float(gains.mean()),
        "gain_standard_error": float(gain_error),
        "held_out_cells": len(split.held_out),
        "scored_tokens": len(gains),
    }


def cell_losses(
    encoder: Encoder, tokens: Tokens, cells: pd.DataFrame, settings: Mapping[str, Any]
) -> pd.DataFrame:
    """Of each held-out cell, and of as many training cells. `cells` has `cell` and `embryo`."""
    split, rng = configured_split(tokens, settings), stream(settings["seed"], "atlas.cell_losses")
    seen = np.sort(rng.permutation(split.training)[: len(split.held_out)])
    share, size = settings["training"]["mask_share"], tokens.vocabulary.size
    questions = mask_tokens(tokens.ids[seen], share=share, vocabulary_size=size, rng=rng)
    trained_on = CellSplit(split.training, seen, at_mask_tokens(questions))

    tables = []
    for name, asked in {"held out": split, "training": trained_on}.items():
        slots, losses = question_losses(encoder, tokens, asked, rng=rng)
        scored, cell_of_slot, counts = np.unique(slots, return_inverse=True, return_counts=True)
        means = {key: np.bincount(cell_of_slot, values) / counts for key, values in losses.items()}
        table = cells[["cell", "embryo"]].iloc[asked.held_out[scored]]
        tables.append(table.assign(tokens=counts, **means))
        tables[-1].insert(0, "set", name)
    return pd.concat(tables, ignore_index=True)
