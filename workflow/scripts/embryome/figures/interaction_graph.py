"""The cells of an embryo, joined by the interactions of a model."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from embryome.arrays import Floats
from embryome.figures.embryo import in_view, project
from embryome.figures.stage_rows import FAMILY_COLOURS
from embryome.figures.style import GREY
from embryome.figures.type_key import type_colours

WIDTHS = {"embryo-wide": 0.15, "neighbour": 0.6, "sister": 1.3}


def on_a_ring(cells: pd.DataFrame) -> Floats:
    """With the two sides as mirror images."""
    is_left = (cells.side == "left").to_numpy()
    angles = 2 * np.pi * (cells.groupby("side").cumcount().to_numpy() + 0.5) / len(cells)
    return np.column_stack([np.where(is_left, -1, 1) * np.sin(angles), np.cos(angles)])


def side_by_side(axes: Axes, positions: pd.DataFrame) -> Floats:
    """The animal half on the left, and the vegetal half on the right."""
    places, is_animal = project(positions).copy(), in_view(positions, "animal")
    width, height = np.ptp(places, axis=0)
    places[~is_animal, 0] += 1.25 * max(width, height)
    for name, half in {"animal": is_animal, "vegetal": ~is_animal}.items():
        if half.any() and not half.all():
            below = places[half, 0].mean(), places[:, 1].min() - 0.09 * height
            axes.text(*below, name, ha="center", va="top", color=GREY)
            axes.update_datalim([(below[0], below[1] - 0.05 * height)])
    return places


def draw_graph(
    axes: Axes, cells: pd.DataFrame, edges: pd.DataFrame, positions: pd.DataFrame
) -> None:
    """`cells` and `positions` are in the same order. With no positions, the cells form a ring."""
    places = side_by_side(axes, positions) if len(positions) else on_a_ring(cells)
    place = dict(zip(zip(cells.blastomere, cells.side, strict=True), places, strict=True))

    def segments(rows: pd.DataFrame) -> list[tuple[Floats, Floats]]:
        pairs = rows[["cell_a", "side_a", "cell_b", "side_b"]].drop_duplicates().to_numpy()
        return [(place[a, side_a], place[b, side_b]) for a, side_a, b, side_b in pairs]

    key = []
    for family, width in WIDTHS.items():
        if lines := segments(edges[edges.family == family]):
            colour = "0.8" if family == "embryo-wide" else FAMILY_COLOURS[family]
            axes.add_collection(LineCollection(lines, colors=colour, linewidths=width, zorder=1))
            key.append(Line2D([], [], color=colour, label=family))
    specific = edges[~edges.family.isin(WIDTHS)]
    for certain, label, style in ((True, "one contact", "-"), (False, "one of several", ":")):
        if lines := segments(specific[specific.certain == certain]):
            key.append(Line2D([], [], color="black", ls=style, label=label))
        for start, end in lines:
            # Curved, so that it hides no general interaction between the same two cells.
            arc = FancyArrowPatch(
                tuple(start), tuple(end), connectionstyle="arc3,rad=0.2", arrowstyle="-"
            )
            arc.set(linestyle=style, linewidth=1.0, zorder=2)
            axes.add_patch(arc)

    colours = type_colours(cells.cell_type)
    fills = [colours[name] for name in cells.cell_type]
    axes.scatter(
        places[:, 0], places[:, 1], s=30, c=fills, edgecolors="0.2", linewidths=0.3, zorder=3
    )
    for (name, side), at in place.items():
        if side == "right":
            halo = {"facecolor": "white", "edgecolor": "none", "pad": 0.3, "alpha": 0.8}
            offset: dict[str, Any] = {"xytext": (0, 4), "textcoords": "offset points"}
            axes.annotate(name, tuple(at), size="xx-small", ha="center", bbox=halo, **offset)
    axes.margins(0.06)
    axes.set_axis_off()
    if key:
        look = {"ncols": 3, "handlelength": 1.5, "columnspacing": 1.0}
        axes.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0), **look)
