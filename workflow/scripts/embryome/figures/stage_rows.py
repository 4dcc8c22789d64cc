"""What the figures of collective variation share: a heading for each stage, and its caveat."""

import textwrap
from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure, FigureBase, SubFigure

from embryome.figures.style import HEADING

CAUTION = "#B03A00"
FAMILY_COLOURS = {"embryo-wide": "#555555", "sister": "#E69F00", "neighbour": "#009E73"}


def stages_in(table: pd.DataFrame) -> list[str]:
    return sorted(table.stage.unique(), key=int)


def split_rows(figure: Figure, heights: Sequence[float]) -> list[SubFigure]:
    return list(figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0])


def heading(figure: FigureBase, rows: pd.DataFrame, text: str = "") -> None:
    """From rows of one stage. If they carry a caveat, the whole heading is a warning."""
    caveats = rows.caveat.dropna().unique()
    lines = textwrap.wrap(" ".join([f"{rows.stage.iloc[0]} cells.", text, *caveats]), 118)
    colour = CAUTION if len(caveats) else "black"
    title = figure.suptitle("\n".join(lines), x=0.005, ha="left", size="medium", weight=700)
    title.set(color=colour, gid=HEADING)
