"""Figure 2 of an atlas: the trend of gene similarity in each domain."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.atlas_text import p_text
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import curve_of, draw_curve, label_time_axis, time_labels

COLUMNS = 4
PALE = "#AAAAAA"
KEY = (
    "At equal depth, with 95% intervals over embryos. Grey is the paper's procedure, as sequenced."
)
COLOURS = {"rising": PALETTE[5], "falling": PALETTE[0]}


def draw_domain(
    axes: Axes, trend: pd.Series, equal: pd.DataFrame, points: pd.DataFrame, line: pd.DataFrame
) -> None:
    """`points` and `line` are the paper's procedure, on the cells as sequenced."""
    colour = COLOURS.get(trend["call"], "black")
    axes.scatter(points["time_order"], points["median"], s=7, color=PALE, linewidths=0)
    draw_curve(axes, equal, colour, linestyle="none", markersize=3)
    if pd.notna(trend["slope"]):
        x = equal["time_order"]
        fitted = (equal["value"] - trend["slope"] * x).median() + trend["slope"] * x
        axes.plot(x, fitted, color=colour)
    if len(line):
        axes.plot(line["time_order"], line["fitted"], color=PALE, linewidth=0.8, zorder=1)
        x, low, high = line["time_order"], line["low"], line["high"]
        axes.fill_between(x, low, high, color=PALE, alpha=0.2, linewidth=0)
        fit = f"R² = {trend['r_squared']:z.2f}".replace("-", "−").replace("= nan", "undefined")
        fit += f", {p_text(trend['fdr'], 'FDR')}" if pd.notna(trend["fdr"]) else ""
        axes.text(0.03, 0.02, fit, transform=axes.transAxes, color=GREY, fontsize="small")
    axes.annotate(
        trend["call"],
        (0.5, 1),
        xycoords="axes fraction",
        xytext=(0, 2),
        textcoords="offset points",
        ha="center",
        va="bottom",
        color=colour,
    )


def draw(
    *,
    summary: pd.DataFrame,
    trends: pd.DataFrame,
    lines: pd.DataFrame,
    curves: pd.DataFrame | None = None,
    calls: pd.DataFrame | None = None,
) -> Figure:
    if trends.empty:
        figure = new_figure(height=1.5)
        note(figure.subplots(), "No cell that passed QC has a domain.")
        return figure

    times, equal = time_labels(summary), curve_of(curves, "domain")
    if calls is None:
        calls = trends[["domain"]].assign(panel="", slope=np.nan, call="as in the paper")
    trends = calls.merge(trends[["domain", "time_points", "r_squared", "fdr"]])
    points = summary[summary["level"] == "domain"].dropna(subset="median")
    # One scale for all, set by the points: a bootstrap of a few has wild ends.
    low, high = pd.concat([points["median"], equal["value"]]).agg(["min", "max"])
    margin = max(0.15 * (high - low), 1e-6)
    columns = min(COLUMNS, len(trends))
    rows = -(-len(trends) // columns)
    figure = new_figure(height=1.95 * rows + 0.2, width=max(2.4, 1.775 * columns))
    panels = [figure.add_subplot(rows, columns, index + 1) for index in range(len(trends))]
    for axes, (_, trend) in zip(panels, trends.iterrows(), strict=True):
        domain = trend["domain"]
        axes.set_title(textwrap.fill(domain, 22), pad=13)
        if trend["time_points"] == 0:
            note(axes, "Too few genes pass the similarity filters.", width=22)
            continue
        thinned, sequenced = (table[table["name"] == domain] for table in (equal, points))
        draw_domain(axes, trend, thinned, sequenced, lines[lines["domain"] == domain])
        label_time_axis(axes, times)
        axes.set_ylim(low - margin, high + margin)
        axes.tick_params("x", labelsize="small")
    for start in range(0, len(panels), columns):
        drawn = [axes for axes in panels[start : start + columns] if axes.axison]
        for axes in drawn[:1]:
            axes.set_ylabel("Median gene similarity")
        for axes in drawn[1:]:
            axes.tick_params(labelleft=False)
    figure.supxlabel(textwrap.fill(KEY, 28 * columns), fontsize="medium", color=GREY)
    label_panels(panels, trends["panel"])
    return figure
