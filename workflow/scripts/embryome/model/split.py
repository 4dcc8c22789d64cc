"""The one split of cells that training, its search and its judge all use."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.model.masking import Masked, at_mask_tokens, mask_tokens
from embryome.model.tokens import Tokens

MAX_HELD_OUT = 5000


@dataclass(frozen=True)
class CellSplit:
    training: Ints
    held_out: Ints
    questions: Masked  # one fixed masking of the held-out cells


def split_cells(
    ids: Ints, cells: Ints, *, held_out: float, mask_share: float, vocabulary_size: int, seed: int
) -> CellSplit:
    """The same arguments give the same split, so training and its judge need share no file."""
    if len(cells) < 4:
        raise InputError(
            f"Only {len(cells)} cell(s) passed quality control and have tokens: too few to hold "
            "some out and test a model on them. Check the counts and the `qc` limits."
        )
    rng = np.random.default_rng(seed)
    n_held_out = int(np.clip(round(held_out * len(cells)), 2, MAX_HELD_OUT))
    tested, trained = map(np.sort, np.split(rng.permutation(cells), [n_held_out]))
    masked = mask_tokens(ids[tested], share=mask_share, vocabulary_size=vocabulary_size, rng=rng)
    return CellSplit(trained, tested, at_mask_tokens(masked))


def configured_split(
    tokens: Tokens, settings: Mapping[str, Any], cells: Ints | None = None
) -> CellSplit:
    """Of these cells, or else of all that the model may learn from."""
    return split_cells(
        tokens.ids,
        tokens.learnable if cells is None else cells,
        held_out=settings["training"]["held_out"],
        mask_share=settings["training"]["mask_share"],
        vocabulary_size=tokens.vocabulary.size,
        seed=settings["seed"],
    )
