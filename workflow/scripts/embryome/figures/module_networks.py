"""A picture of one stage's network, in which each module is a disc of its programme's colour."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from embryome.figures.style import note

OTHER = "#B4B4B4"


def draw_network(
    axes: Axes, genes: pd.DataFrame, edges: pd.DataFrame, colours: dict[int, str]
) -> None:
    if genes.empty:
        note(axes, "This stage has no module.", width=22)
        return
    at = genes.set_index("gene")[["x", "y"]]
    ends = np.stack([at.loc[edges[end]] for end in ("source", "target")], axis=1)
    faintness = float(np.clip(300 / len(genes), 0.03, 0.4))
    lines = LineCollection(list(ends), colors="black", lw=0.2, alpha=faintness, zorder=1)
    lines.set_rasterized(True)
    axes.add_collection(lines)
    size = min(12, 3000 / len(genes)) * (0.7 + 2 * genes["centrality"] ** 2)
    fill = genes["programme"].map(colours).fillna(OTHER)
    axes.scatter(genes["x"], genes["y"], s=size, c=fill.tolist(), lw=0, rasterized=True, zorder=2)
    centres = genes[genes["programme"].isin(colours)].groupby("programme")[["x", "y"]].mean()
    for programme, centre in centres.iterrows():
        axes.text(
            centre["x"],
            centre["y"],
            str(programme),
            ha="center",
            va="center_baseline",
            weight="bold",
            size=mpl.rcParams["font.size"] - 0.5,
            path_effects=[withStroke(linewidth=1.6, foreground="white")],
        )
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.02)
    axes.set_axis_off()
