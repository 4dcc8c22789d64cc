"""The one split of cells that training, its search and its judge all use."""

from typing import Any

from embryome.arrays import Ints
from embryome.model.masking import Split, split_cells
from embryome.model.tokens import Tokens


def configured_split(tokens: Tokens, cells: Ints, settings: dict[str, Any]) -> Split:
    return split_cells(
        tokens.ids,
        cells,
        held_out=settings["training"]["held_out"],
        mask_share=settings["training"]["mask_share"],
        vocabulary_size=tokens.vocabulary.size,
        seed=settings["seed"],
    )
