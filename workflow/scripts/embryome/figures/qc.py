"""The cells and genes that each step of quality control removed."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter, StrMethodFormatter

from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note

KEPT, REMOVED = PALETTE[0], PALETTE[5]
STEP_LABELS = {
    "input": "Input",
    "min_genes": "Cells with ≥ {:g} genes",
    "mitochondrial": "≤ {:g}% mitochondrial",
    "noncoding": "≤ {:g}% non-coding",
    "min_cells": "Genes in ≥ {:g} cells",
}
GROUP_LABELS = {"mitochondrial": "Mitochondrial", "noncoding": "Non-coding"}


def draw_steps(axes: Axes, steps: pd.DataFrame, unit: str) -> None:
    left, removed = steps[unit], steps[f"{unit}_removed"]
    labels = [STEP_LABELS[row.step].format(row.limit) for row in steps.itertuples()]
    axes.barh(labels, left, color=KEPT)
    ends = axes.barh(labels, removed, left=left, color=REMOVED)
    texts = [
        f"{n:,} (−{gone:,})" if gone else f"{n:,}" for n, gone in zip(left, removed, strict=True)
    ]
    if (column := f"published_{unit}") in steps:
        published = steps[column].iloc[0]
        axes.bar_label(
            axes.barh("In the paper", published, color=GREY), [f"{published:,}"], padding=3
        )
    axes.bar_label(ends, texts, padding=3)
    axes.set(xlabel=f"{unit.capitalize()} left (and removed)", xlim=(0, 1.5 * axes.get_xlim()[1]))
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.invert_yaxis()


def draw_limit(axes: Axes, values: pd.Series, kept: pd.Series, limit: float, label: str) -> None:
    bins = np.linspace(0, max(values.max(), limit) * 1.05, 41)
    parts, names = [values[kept], values[~kept]], ["Kept", "Removed"]
    axes.hist(parts, bins.tolist(), stacked=True, log=True, color=[KEPT, REMOVED], label=names)
    axes.axvline(limit, color="black", linestyle="--", linewidth=0.7, label="Limit")
    axes.set(xlabel=label, ylabel="Cells", ylim=(0.7, None))
    axes.yaxis.set_minor_formatter(NullFormatter())


def draw_times(depth: Axes, share: Axes, cells: pd.DataFrame) -> None:
    by_time = cells.sort_values("time_order").groupby("time", sort=False)
    removed = 100 * (1 - by_time["kept"].mean())
    places = np.arange(len(removed))
    totals = [group.loc[group["kept"], "total_counts"] for _, group in by_time]
    depth.boxplot(
        totals, positions=places, whis=(5, 95), showfliers=False, medianprops={"color": KEPT}
    )
    depth.set(ylabel="Counts per kept cell", ylim=(0, None))
    depth.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    share.bar(places, removed, color=REMOVED)
    share.set(ylabel="Cells removed (%)", ylim=(0, max(1, 1.05 * removed.max())))
    every = -(-len(places) // 20)
    for axes in (depth, share):
        names = removed.index[::every]
        axes.set_xticks(places[::every], names, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_xlabel("Time point")


def draw(steps: pd.DataFrame, quality: pd.DataFrame, cells: pd.DataFrame) -> Figure:
    figure = new_figure(height=5.6)
    grid = figure.add_gridspec(3, 1)
    rows = [figure.add_subfigure(grid[row]) for row in range(3)]
    top, middle, bottom = (
        row.subplots(1, columns) for row, columns in zip(rows, (2, 3, 2), strict=True)
    )
    draw_steps(top[0], steps, "cells")
    draw_steps(top[1], steps, "genes")

    limits, kept = steps.set_index("step")["limit"], quality["kept"]
    draw_limit(middle[0], quality["n_genes"], kept, limits["min_genes"], "Detected genes")
    handles = middle[0].get_legend_handles_labels()
    middle[0].figure.legend(*handles, loc="outside right center")
    for axes, (group, name) in zip(middle[1:], GROUP_LABELS.items(), strict=True):
        if group in limits:
            draw_limit(axes, quality[f"percent_{group}"], kept, limits[group], f"{name} counts (%)")
        else:
            note(axes, f"No gene is marked as {name.lower()}, so this filter is off.", width=26)

    draw_times(
        bottom[0], bottom[1], cells[["cell", "time", "time_order"]].merge(quality, on="cell")
    )
    label_panels([*top, *middle, *bottom])
    return figure
