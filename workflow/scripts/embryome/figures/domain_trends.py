"""Figure 2 of an atlas: the trend of gene similarity in each domain."""

import itertools
import string
import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.atlas_text import p_text
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import label_time_axis, time_labels

COLUMNS = 4
COLOURS = {"rising": PALETTE[5], "falling": PALETTE[0]}


def draw_domain(axes: Axes, trend: pd.Series, points: pd.DataFrame, line: pd.DataFrame) -> None:
    colour = COLOURS.get(trend["verdict"], GREY)
    axes.scatter(points["time_order"], points["median"], s=9, color="black", linewidths=0, zorder=3)
    lines = [trend["verdict"]]
    if len(line):
        axes.plot(line["time_order"], line["fitted"], color=colour)
        x, low, high = line["time_order"], line["low"], line["high"]
        axes.fill_between(x, low, high, color=colour, alpha=0.2, linewidth=0)
        lines.append(
            f"R² = {trend['r_squared']:z.2f}".replace("-", "−").replace("= nan", "undefined")
        )
        if pd.notna(trend["fdr"]):
            lines[-1] += f", {p_text(trend['fdr'], 'FDR')}"
    axes.annotate(
        "\n".join(lines),
        (0.5, 1),
        xycoords="axes fraction",
        xytext=(0, 2),
        textcoords="offset points",
        ha="center",
        va="bottom",
        color=colour,
    )


def draw(*, summary: pd.DataFrame, trends: pd.DataFrame, lines: pd.DataFrame) -> Figure:
    if trends.empty:
        figure = new_figure(height=1.5)
        note(figure.subplots(), "No cell that passed QC has a domain.")
        return figure

    times = time_labels(summary)
    points = summary[summary["level"] == "domain"].dropna(subset="median")
    # One scale for all, set by the points: a bootstrap of a few has wild ends.
    low, high = points["median"].min(), points["median"].max()
    margin = max(0.12 * (high - low), 1e-6)
    columns = min(COLUMNS, len(trends))
    rows = -(-len(trends) // columns)
    figure = new_figure(height=2.05 * rows, width=max(2.4, 1.775 * columns))
    panels = [figure.add_subplot(rows, columns, index + 1) for index in range(len(trends))]
    for axes, (_, trend) in zip(panels, trends.iterrows(), strict=True):
        domain = trend["domain"]
        axes.set_title(textwrap.fill(domain, 22), pad=22)
        if trend["time_points"] == 0:
            note(axes, "Too few genes pass the similarity filters.", width=22)
            continue
        draw_domain(axes, trend, points[points["name"] == domain], lines[lines["domain"] == domain])
        label_time_axis(axes, times)
        axes.set_ylim(low - margin, high + margin)
        axes.tick_params("x", labelsize="small")
    for start in range(0, len(panels), columns):
        drawn = [axes for axes in panels[start : start + columns] if axes.axison]
        for axes in drawn[:1]:
            axes.set_ylabel("Median gene similarity")
        for axes in drawn[1:]:
            axes.tick_params(labelleft=False)
    letters = string.ascii_uppercase
    label_panels(panels, [*letters, *map("".join, itertools.product(letters, repeat=2))])
    return figure
