"""How well a model does at its task on held-out cells, beside what needs no model."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.model.encoder import Encoder
from embryome.model.masked_scores import masked_losses
from embryome.model.masking import at_mask_tokens, mask_tokens
from embryome.model.molecule_scores import MoleculeScores
from embryome.model.split import CellSplit, configured_split
from embryome.model.tokens import Tokens
from embryome.streams import stream

# From a split, the place of each question's cell among the held-out ones, and its losses.
Scores = Callable[[CellSplit], tuple[Ints, dict[str, Floats]]]


def scorer(encoder: Encoder, tokens: Tokens, training: Ints, *, seed: int) -> Scores:
    """One stream for both tables, so that the cells' losses add up to the model's."""
    rng = stream(seed, "atlas.model_quality")
    if tokens.levels is None:
        return partial(masked_losses, encoder, tokens, rng=rng)
    return MoleculeScores(encoder, tokens, training, rng=rng)


def model_quality(
    encoder: Encoder, tokens: Tokens, settings: Mapping[str, Any]
) -> dict[str, float]:
    """Mean losses in nats, all on the same questions about the cells that `settings` hold out."""
    split = configured_split(tokens, settings)
    cells, losses = scorer(encoder, tokens, split.training, seed=settings["seed"])(split)

    def gain_over(baseline: Floats) -> tuple[float, float]:
        """The questions of one cell are not independent, so the error is from sums over cells."""
        gains = baseline - losses["validation_loss"]
        deviations = np.bincount(cells, gains - gains.mean(), minlength=len(split.held_out))
        error = np.sqrt(len(deviations) * deviations.var(ddof=1)) / len(gains)
        return float(gains.mean()), float(error)

    quality = {name: float(values.mean()) for name, values in losses.items()}
    quality["gain_over_frequencies"], quality["gain_standard_error"] = gain_over(
        losses["frequency_baseline_loss"]
    )
    quality["lead_over_rival"], quality["lead_standard_error"] = gain_over(
        losses.get("low_rank_baseline_loss", losses["rank_baseline_loss"])
    )
    return quality | {"held_out_cells": len(split.held_out), "scored_tokens": len(cells)}


def cell_losses(
    encoder: Encoder, tokens: Tokens, cells: pd.DataFrame, settings: Mapping[str, Any]
) -> pd.DataFrame:
    """Of each held-out cell, and of as many training cells. `cells` has `cell` and `embryo`."""
    split, rng = configured_split(tokens, settings), stream(settings["seed"], "atlas.cell_losses")
    seen = np.sort(rng.permutation(split.training)[: len(split.held_out)])
    share, size = settings["training"]["mask_share"], tokens.vocabulary.size
    questions = mask_tokens(tokens.ids[seen], share=share, vocabulary_size=size, rng=rng)
    trained_on = CellSplit(split.training, seen, at_mask_tokens(questions))

    tables, score = [], scorer(encoder, tokens, split.training, seed=settings["seed"])
    for name, asked in {"held out": split, "training": trained_on}.items():
        slots, losses = score(asked)
        scored, cell_of_slot, counts = np.unique(slots, return_inverse=True, return_counts=True)
        means = {key: np.bincount(cell_of_slot, values) / counts for key, values in losses.items()}
        table = cells[["cell", "embryo"]].iloc[asked.held_out[scored]]
        tables.append(table.assign(tokens=counts, **means))
        tables[-1].insert(0, "set", name)
    return pd.concat(tables, ignore_index=True)
