"""Reads what can name one stage's cell types."""

from pathlib import Path

import pandas as pd

from embryome.inputs.markers import read_markers, read_type_names
from embryome.lineage.geometry import Geometry
from embryome.lineage.types.type_names import NameClues


def read_clues(
    relations: pd.DataFrame, stage: int, *, markers: Path | None, type_names: Path | None
) -> NameClues:
    """`relations` are the stage's contacts. If it has none, the files are not read."""
    if not (blastomeres := list(Geometry.from_table(relations, sides=1).blastomeres)):
        markers = type_names = None
    return NameClues(
        blastomeres,
        read_markers(markers, str(stage), blastomeres),
        read_type_names(type_names, str(stage), blastomeres),
        str(type_names),
    )
