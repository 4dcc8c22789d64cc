"""The cells of each stage, and the genes that the stages share."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.model.tokens import Tokens, shared_tokens


def stage_cells(tokens: Tokens, stages: np.ndarray, names: Iterable[str]) -> dict[str, Ints]:
    """`stages` names every cell's stage. Only cells that passed quality control count."""
    cells: dict[str, Ints] = {
        name: np.flatnonzero(tokens.kept & (stages == name)) for name in names
    }
    if empty := [name for name, members in cells.items() if not len(members)]:
        raise InputError(
            f"stages: no cell of {', '.join(map(repr, empty))} passed quality control. Remove "
            "the stage, or merge it with another."
        )
    return cells


def cells_and_panel(
    tokens: Tokens, stages: np.ndarray, settings: Mapping[str, Any]
) -> tuple[dict[str, Ints], Ints]:
    """Each stage's cells, and the genes that have a token in every stage."""
    cells = stage_cells(tokens, stages, settings["stages"])
    panel = shared_tokens(
        tokens.ids,
        cells.values(),
        vocabulary_size=tokens.vocabulary.size,
        min_occurrences=settings["attention"]["min_occurrences"],
    )
    if len(panel) < 2:
        raise InputError(
            f"stages: only {len(panel)} gene(s) have tokens in every stage. Merge stages, raise "
            "`tokens.max_tokens` or lower `attention.min_occurrences`."
        )
    return cells, panel


def focus_order(settings: Mapping[str, Any]) -> int:
    stages, named = list(settings["stages"]), settings["perturbation"]["focus_stage"]
    return stages.index(named) if named else (len(stages) - 1) // 2
