"""The one split of cells that training, its search and its judge all use."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from embryome.arrays import Ints
from embryome.model.masking import CellSplit, split_cells
from embryome.model.tokens import Tokens


def configured_split(
    tokens: Tokens, settings: Mapping[str, Any], cells: Ints | None = None
) -> CellSplit:
    """Of these cells, or else of the kept ones."""
    return split_cells(
        tokens.ids,
        np.flatnonzero(tokens.kept) if cells is None else cells,
        held_out=settings["training"]["held_out"],
        mask_share=settings["training"]["mask_share"],
        vocabulary_size=tokens.vocabulary.size,
        seed=settings["seed"],
    )
