"""Figure 4 of an atlas: the topology of each stage's network, on the genes that all share."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import label_stage_axis

ALGORITHMS = {"louvain": ("Louvain", "o", PALETTE[0]), "leiden": ("Leiden", "s", PALETTE[1])}
COLUMNS = 4


def draw_partitions(axes: Axes, networks: pd.DataFrame, measure: str, label: str) -> None:
    for shift, (key, (name, marker, colour)) in zip((-0.06, 0.06), ALGORITHMS.items(), strict=True):
        mean, sd = networks[f"{key}_{measure}"], networks[f"{key}_{measure}_sd"]
        x = np.arange(len(networks)) + shift
        axes.errorbar(x, mean, sd, marker=marker, color=colour, elinewidth=0.8, label=name)
    axes.set_ylabel(label)


def draw_measure(
    axes: Axes, values: pd.Series, label: str, errors: pd.Series | None = None
) -> None:
    axes.errorbar(np.arange(len(values)), values, errors, marker="o", color="black", elinewidth=0.8)
    axes.set_ylabel(label)
    if pd.api.types.is_integer_dtype(values):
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
    lines = [network["stage"]]
    if pd.notna(network["alpha"]):
        lines.append(
            "α = {alpha:.2f}, {tail_genes:.0f} genes with k ≥ {xmin:.0f}".format(**network)
        )
    axes.set_title("\n".join([*lines, textwrap.fill(network["verdict"], 32)]), fontsize="medium")


def draw(*, networks: pd.DataFrame, degrees: pd.DataFrame) -> Figure:
    stages = networks["stage"].tolist()
    degree_rows = -(-len(stages) // COLUMNS)
    heights = [3.7, 2.05 * degree_rows]
    figure = new_figure(height=sum(heights))
    upper, lower = figure.subfigures(2, 1, height_ratios=heights, squeeze=False)[:, 0]
    *measures, key = upper.subplots(2, COLUMNS).ravel()

    draw_partitions(measures[0], networks, "modularity", "Modularity")
    draw_partitions(measures[1], networks, "cross_module_weight", "Cross-module weight")
    draw_measure(measures[2], networks["clustering"], "Clustering coefficient")
    draw_measure(measures[3], networks["alpha"], "Exponent α of in-degree", networks["alpha_error"])
    draw_measure(measures[4], networks["stage_genes"], "Genes seen in the stage")
    method = networks["method"].iloc[0] if "method" in networks else "attention"
    unpruned = ("Edges before pruning", "Density before pruning")
    if method != "attention":
        unpruned = ("Pairs that score above 0", "Their share of all pairs")
    draw_measure(measures[5], networks["edges_before_pruning"], unpruned[0])
    draw_measure(measures[6], networks["density_before_pruning"], unpruned[1])
    for axes in measures:
        label_stage_axis(axes, stages)
    if networks["alpha"].isna().all():
        note(measures[3], "No stage has a tail that can bear a power law.", width=22)

    columns = min(COLUMNS, len(stages))
    tails = [lower.add_subplot(degree_rows, columns, index + 1) for index in range(len(stages))]
    for axes, (_, network) in zip(tails, networks.iterrows(), strict=True):
        draw_degrees(axes, degrees[degrees["stage"] == network["stage"]], network)
    for axes in tails[::columns]:
        axes.set_ylabel("Share of genes with ≥ k")

    handles = [Line2D([], [], marker=m, color=c, label=name) for name, m, c in ALGORITHMS.values()]
    handles.append(Line2D([], [], color=PALETTE[5], label="Power law"))
    handles.append(Line2D([], [], color=PALETTE[2], linestyle="--", label="Lognormal"))
    size = f"Method: {method}\n{networks['genes'].iloc[0]:,} genes in\nevery stage"
    key.legend(handles=handles, loc="center", title=size, alignment="left")
    key.set_axis_off()
    label_panels([*measures, *tails])
    return figure
