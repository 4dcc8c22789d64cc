"""How well each cell's reads mapped, and which cells were dropped."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from embryome.figures.style import PALETTE, label_panels, new_figure

KEPT, DROPPED = PALETTE[0], PALETTE[5]


def draw(rates: pd.DataFrame) -> Figure:
    figure = new_figure(height=2.4)
    by_depth, by_stage, genes = figure.subplots(1, 3)
    stages = sorted(rates["stage"].unique(), key=int)
    place = rates["stage"].map(stages.index)
    # The golden ratio spreads a stage's cells evenly without a random draw.
    spread = place + 0.6 * (np.arange(len(rates)) * 0.618034 % 1 - 0.5)
    counts, percent = rates["counts"].clip(lower=1), 100 * rates["rate"]

    for name, shown, colour, marker in (
        ("Kept", rates["kept"], KEPT, "o"),
        ("Dropped", ~rates["kept"], DROPPED, "X"),
    ):
        look = {"s": 8, "color": colour, "marker": marker, "linewidths": 0, "alpha": 0.7}
        by_depth.scatter(counts[shown], percent[shown], label=f"{name} ({shown.sum():,})", **look)
        by_stage.scatter(spread[shown], percent[shown], **look)
        genes.scatter(counts[shown], rates["n_genes"][shown], **look)

    line = {"color": "black", "linestyle": "--", "linewidth": 0.7}
    by_depth.axvline(rates["min_counts"].iloc[0], label="Limit", **line)
    for axes in (by_depth, by_stage):
        axes.axhline(100 * rates["min_rate"].iloc[0], **line)
        axes.set(ylabel="Reads counted for a gene (%)", ylim=(-3, 103))
    by_stage.set_xticks(range(len(stages)), stages)
    by_stage.set(xlabel="Stage (cells)", xlim=(-0.6, len(stages) - 0.4))
    genes.set(ylabel="Detected genes", ylim=(0, 1.05 * max(rates["n_genes"].max(), 1)))
    decades = np.log10([min(counts.min(), rates["min_counts"].iloc[0]) / 1.2, counts.max() * 1.2])
    for axes in (by_depth, genes):
        axes.set(xscale="log", xlabel="Counts per cell")
        axes.set_xlim(10 ** np.floor(decades[0]), 10 ** np.ceil(decades[1]))
        axes.xaxis.set_minor_formatter(NullFormatter())
    figure.legend(loc="outside lower center", ncols=3)
    label_panels([by_depth, by_stage, genes])
    return figure
