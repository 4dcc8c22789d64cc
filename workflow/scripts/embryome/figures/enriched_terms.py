"""The supplement to Figure 1 of an atlas: each leading term's enrichment over time."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from embryome.figures.atlas_text import shortened
from embryome.figures.style import DIVERGING, label_panels, new_figure, note
from embryome.figures.time_axis import label_time_axis, time_labels

ROW_HEIGHT, FEWEST_ROWS, BAR_ROWS = 0.14, 4, 4


def draw(*, terms: pd.DataFrame, overlap: pd.DataFrame, enrichment: dict[str, Any]) -> Figure:
    if terms.empty:
        figure = new_figure(height=1.5)
        note(
            figure.subplots(),
            "No term of any category has enough of the ranked genes to be tested.",
        )
        return figure

    times = time_labels(overlap)
    groups = list(terms.groupby(["library", "category"]))
    heights = [max(rows["term"].nunique(), FEWEST_ROWS) for _, rows in groups]
    figure = new_figure(height=ROW_HEIGHT * sum(heights) + 0.95 * len(groups) + 0.2, width=5.8)
    panels = figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0]
    limit = terms["nes"].abs().max()
    scale = mpl.colormaps[DIVERGING].with_extremes(bad="#BBBBBB")
    orders = np.arange(times.index.min(), times.index.max() + 1)
    for axes, ((library, category), rows) in zip(panels, groups, strict=True):
        names = rows["term"].unique()
        nes, fdr = (
            rows.pivot(index="term", columns="time_order", values=column)
            .reindex(index=names, columns=orders)
            .to_numpy(float)
            for column in ("nes", "fdr")
        )
        edges = np.append(orders, orders[-1] + 1) - 0.5, np.arange(len(names) + 1) - 0.5
        image = axes.pcolormesh(*edges, nes, cmap=scale, vmin=-limit, vmax=limit)
        row, column = np.nonzero(fdr < enrichment["fdr"])
        axes.scatter(orders[column], row, s=7, color="white", edgecolors="black", linewidths=0.5)
        axes.set_yticks(range(len(names)), [shortened(name, 60) for name in names])
        axes.invert_yaxis()
        label_time_axis(axes, times)
        counts = overlap.loc[overlap["library"] == library, ["matched_genes", "genes"]].sum()
        share = counts["matched_genes"] / counts["genes"]
        axes.set_title(f"{category}\n{library}, which names {share:.0%} of the ranked genes")
        # A bar of fixed length, however few the terms.
        length = BAR_ROWS / max(len(names), FEWEST_ROWS)
        bar = axes.inset_axes((1.03, 1 - length, 0.025, length))
        figure.colorbar(image, cax=bar, label="NES")
    key = f"Dot: FDR < {enrichment['fdr']:g}. Grey: not tested."
    figure.supxlabel(f"NES is the normalised enrichment score. {key}", fontsize="medium")
    label_panels(panels)
    return figure
