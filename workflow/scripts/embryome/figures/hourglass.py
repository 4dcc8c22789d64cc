"""Figure 4 of an atlas: the topology of each stage's network, on the genes that all share."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from embryome.atlas.networks.control_names import BALANCED
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import label_stage_axis

ALGORITHMS: dict[str, Any] = {"louvain": "-", "leiden": ":"}
PALE = "#AAAAAA"
PAPER: dict[str, Any] = {"color": PALE, "marker": "s", "markersize": 2.5, "linewidth": 0.8}
COLUMNS = 4


def draw_measure(
    axes: Axes, measure: str, networks: pd.DataFrame, levels: pd.DataFrame | None
) -> None:
    """The balanced value with its interval over embryos, and that of all cells beside it."""
    x = np.arange(len(networks))
    if measure in networks:
        axes.plot(x + 0.08, networks[measure], **PAPER)
    else:
        for algorithm, dashes in ALGORITHMS.items():
            axes.plot(x + 0.08, networks[f"{algorithm}_{measure}"], linestyle=dashes, **PAPER)
    if levels is not None:
        rows = levels[(levels["control"] == BALANCED) & (levels["measure"] == measure)]
        rows = rows.set_index("stage").reindex(networks["stage"])
        axes.plot(x, rows["value"], marker="o", color=PALETTE[0], zorder=3)
        axes.vlines(x, rows["low"], rows["high"], color=PALETTE[0], linewidth=0.9, zorder=3)
    if measure in networks and pd.api.types.is_integer_dtype(networks[measure]):
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))


def draw_degrees(axes: Axes, degrees: pd.DataFrame, network: pd.Series) -> None:
    degrees = degrees[degrees["in_degree"] > 0]
    x = degrees["in_degree"]
    axes.loglog(x, degrees["share_at_least"], "o", color=GREY, markersize=2.5, markeredgewidth=0)
    axes.set_ylim(0.5 * degrees["share_at_least"].min(), 1.2)
    axes.plot(x, degrees["power_law"], color=PALETTE[5])
    axes.plot(x, degrees["lognormal"], color=PALETTE[2], linestyle="--")
    axes.tick_params(which="minor", labelbottom=False, labelleft=False, width=0.4)
    axes.set_xlim(0.8, max(10, 1.3 * x.max()))
    axes.set_xlabel("In-degree k")
    lines = [f"{network['stage']}, all cells"]
    if pd.notna(network["alpha"]):
        lines.append(
            "α = {alpha:.2f}, {tail_genes:.0f} genes with k ≥ {xmin:.0f}".format(**network)
        )
    axes.set_title("\n".join([*lines, textwrap.fill(network["verdict"], 32)]), fontsize="medium")


def draw(
    *, networks: pd.DataFrame, degrees: pd.DataFrame, levels: pd.DataFrame | None = None
) -> Figure:
    stages = networks["stage"].tolist()
    degree_rows = -(-len(stages) // COLUMNS)
    heights = [3.7, 2.05 * degree_rows]
    figure = new_figure(height=sum(heights))
    upper, lower = figure.subfigures(2, 1, height_ratios=heights, squeeze=False)[:, 0]
    *measures, key = upper.subplots(2, COLUMNS).ravel()

    method = networks["method"].iloc[0] if "method" in networks else "attention"
    unpruned = ("Edges before pruning", "Density before pruning")
    if method != "attention":
        unpruned = ("Pairs that score above 0", "Their share of all pairs")
    labels = {
        "modularity": "Modularity",
        "cross_module_weight": "Cross-module weight",
        "clustering": "Clustering coefficient",
        "alpha": "Exponent α of in-degree",
        "stage_genes": "Genes seen in the stage",
        "edges_before_pruning": unpruned[0],
        "density_before_pruning": unpruned[1],
    }
    for axes, (measure, label) in zip(measures, labels.items(), strict=True):
        draw_measure(axes, measure, networks, levels)
        axes.set_ylabel(label)
        label_stage_axis(axes, stages)
    if not any(np.isfinite(line.get_ydata()).any() for line in measures[3].get_lines()):
        note(measures[3], "No stage has a tail that can bear a power law.", width=22)

    columns = min(COLUMNS, len(stages))
    tails = [lower.add_subplot(degree_rows, columns, index + 1) for index in range(len(stages))]
    for axes, (_, network) in zip(tails, networks.iterrows(), strict=True):
        draw_degrees(axes, degrees[degrees["stage"] == network["stage"]], network)
    for axes in tails[::columns]:
        axes.set_ylabel("Share of genes with ≥ k")

    balanced = Line2D([], [], marker="o", color=PALETTE[0], label="Equal cells and\ndepth (95%)")
    handles = [balanced] * (levels is not None)
    handles.append(Line2D([], [], label="All cells, as in\nthe paper", **PAPER))
    handles.append(
        Line2D([], [], label="Those, by Leiden", linestyle=ALGORITHMS["leiden"], **PAPER)
    )
    handles.append(Line2D([], [], color=PALETTE[5], label="Power law"))
    handles.append(Line2D([], [], color=PALETTE[2], linestyle="--", label="Lognormal"))
    size = f"Method: {method}\n{networks['genes'].iloc[0]:,} shared genes"
    key.legend(handles=handles, loc="center", title=size, alignment="left")
    key.set_axis_off()
    label_panels([*measures, *tails])
    return figure
