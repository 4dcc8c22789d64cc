"""The colours and names of a stage's cell types, the same in every figure."""

from collections.abc import Iterable

import pandas as pd
from matplotlib.colors import to_rgb

from embryome.figures.style import colours_for
from embryome.lineage.geometry import natural_order

UNKNOWN = "#E0E0E0"


def type_colours(cell_types: Iterable[str]) -> dict[str, str]:
    return colours_for(sorted(set(cell_types), key=natural_order))


def blastomere_colours(names: pd.DataFrame, blastomeres: Iterable[str]) -> dict[str, str]:
    """From one stage's table of names. A blastomere of uncertain type is grey."""
    colours = names.cell_type.map(type_colours(names.cell_type))
    known = dict(zip(names.blastomere, colours, strict=True))
    return {blastomere: known.get(blastomere, UNKNOWN) for blastomere in blastomeres}


def members(names: pd.DataFrame) -> dict[str, list[str]]:
    """Each type's blastomeres, with a question mark for each that is open."""
    return names.blastomere.fillna("?").groupby(names.cell_type).agg(list).to_dict()


def ink_on(colour: str) -> str:
    red, green, blue = to_rgb(colour)
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.5 else "black"
