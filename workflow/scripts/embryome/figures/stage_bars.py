"""Bars by stage with intervals, for the perturbation figures."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from embryome.figures.style import colours_for

THOUSANDTHS = 1e3
UNIT = "10⁻³ cosine distance"


def stage_colours(summary: pd.DataFrame) -> dict[str, str]:
    return colours_for(summary.sort_values("stage_order")["stage"].unique().tolist())


def bar_places(rows: pd.DataFrame, sizes: list[int], stages: list[str]) -> np.ndarray:
    """One group of bars for each size, and in it one bar for each stage."""
    offsets = (rows["stage"].map(stages.index).to_numpy(dtype=float) + 0.5) / len(stages) - 0.5
    return rows["size"].map(sizes.index).to_numpy(dtype=float) + 0.8 * offsets


def draw_bars(
    axes: Axes, rows: pd.DataFrame, measure: str, colours: dict[str, str], *, scale: float
) -> np.ndarray:
    """Returns where each row's bar stands."""
    sizes = sorted(rows["size"].unique())
    places = bar_places(rows, sizes, list(colours))
    faces = [colours[stage] for stage in rows["stage"]]
    axes.bar(places, rows[measure] * scale, 0.72 / len(colours), color=faces)
    if f"{measure}_low" in rows:
        low, high = rows[f"{measure}_low"] * scale, rows[f"{measure}_high"] * scale
        axes.vlines(places, low, high, color="black", linewidth=0.9, zorder=3)
    axes.axhline(0, color="black", linewidth=0.6)
    axes.set_xticks(range(len(sizes)), map(str, sizes))
    axes.set_xlim(-0.55, len(sizes) - 0.45)
    return places


def stage_handles(colours: dict[str, str]) -> list[Patch]:
    return [Patch(color=colour, label=stage) for stage, colour in colours.items()]
