"""Figure 2: how a stage's cells split into types, where those lie, and how sure they are."""

import math
import textwrap
from itertools import cycle
from typing import get_args

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from embryome.figures.embryo import View, draw_embryo
from embryome.figures.style import GREY, label_panels, new_figure, note
from embryome.figures.type_key import blastomere_colours, ink_on, members, type_colours
from embryome.lineage.geometry import natural_order

TEXT_COLUMNS = ("parent", "child")
PANELS_PER_ROW = 5
MOST_LABELLED_CELLS = 40
MARKERS = "osD^vP*X"
SPLIT_SHADES = ("0.2", "0.6", "0.8", "0.4")


def draw_tree(axes: Axes, tree: pd.DataFrame, blastomeres: dict[str, list[str]]) -> None:
    colours = type_colours(tree.cell_type.dropna())
    tree = tree.assign(provisional=tree.get("provisional", False))  # older results lack it
    children = tree.groupby("parent").node.agg(list).to_dict()
    depth: dict[str, int] = {}
    for name, parent in zip(tree.node, tree.parent, strict=True):
        depth[name] = depth.get(parent, -1) + 1
    deepest = max(*depth.values(), 1)
    places = {name: (deepest, float(row)) for row, name in enumerate(colours)}
    for node in tree[::-1].itertuples():
        if is_split := node.node in children:
            below = [places[child] for child in children[node.node]]
            places[node.node] = x, y = depth[node.node], (below[0][1] + below[-1][1]) / 2
            for end, row in below:
                axes.plot([x, x, end], [y, row, row], color="0.3", linewidth=0.7)
        fill = colours.get(node.node, "white")
        box = {"boxstyle": "round,pad=0.25", "fc": fill, "ec": "0.3", "lw": 0.5}
        axes.text(*places[node.node], node.node, bbox=box, ha="center", va="center", c=ink_on(fill))
        if not is_split:
            size = f"{node.blastomeres} blastomere" + "s" * (node.blastomeres > 1)
            label = textwrap.shorten(
                " ".join(blastomeres.get(node.node, [size])), 36, placeholder=" …"
            )
            label += " (provisional)" * node.provisional
            axes.annotate(
                label, places[node.node], (12, 0), textcoords="offset points", va="center"
            )
    axes.set(
        xlim=(-0.15 * deepest, (1.3 + 0.3 * tree.provisional.any()) * deepest),
        ylim=(len(colours) - 0.5, -0.5),
    )
    axes.set_axis_off()


def draw_confidence(axes: Axes, cells: pd.DataFrame) -> None:
    colours = type_colours(cells.cell_type)
    for row, (name, colour) in enumerate(colours.items()):
        confidence = cells.confidence[cells.cell_type == name]
        spread = row + np.linspace(-0.3, 0.3, len(confidence))
        axes.scatter(confidence, spread, s=5, color=colour, linewidths=0)
    axes.set_yticks(range(len(colours)), list(colours))
    axes.set(xlim=(-0.03, 1.03), ylim=(len(colours) - 0.5, -0.5))
    axes.set(xlabel="Confidence in each cell's type", ylabel="Cell type")


def draw_importance(axes: Axes, node: pd.Series, genes: pd.DataFrame) -> None:
    axes.barh(range(len(genes)), genes.importance.fillna(0), color="0.6", height=0.8)
    axes.set_yticks(range(len(genes)), genes.gene, size="x-small")
    for label, is_dropped in zip(axes.get_yticklabels(), genes.importance.isna(), strict=True):
        label.set_color(GREY if is_dropped else "black")
    axes.tick_params(axis="y", length=0, pad=1.5)
    axes.set(xlim=(0, 1), ylim=(len(genes) - 0.4, -0.6), xlabel="Gene's importance")
    is_bound = math.isclose(node.p_value * (node.draws + 1), 1)
    lines = [f"{node.node}: p {'≤' if is_bound else '='} {node.p_value:.2g}"]
    lines.append(f"{node.pac:.0%} of pairs unsure")
    lines += ["provisional"] * bool(getattr(node, "provisional", False))
    axes.set_title("\n".join(lines), size="small")


def draw_points(axes: Axes, points: pd.DataFrame, colours: dict[str, str]) -> None:
    genes, shades = points.gene.unique(), iter(SPLIT_SHADES * len(MARKERS))
    for number, (child, rows) in enumerate(points.groupby("child", sort=False)):
        x, y = (rows[rows.gene == gene] for gene in genes[[0, -1]])
        colour, marker = colours.get(str(child)) or next(shades), MARKERS[number % len(MARKERS)]
        axes.errorbar(
            x.expression, y.expression, y.error, x.error, "none", ecolor=colour, lw=0.4, alpha=0.5
        )
        axes.plot(x.expression, y.expression, marker, ms=2.5, mew=0, color=colour, label=child)
    axes.set(xlabel=f"{genes[0]} (log)", ylabel=f"{genes[-1]} (log)")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, integer=True))
    tight = {"handlelength": 0.6, "handletextpad": 0.2, "columnspacing": 0.5, "borderpad": 0}
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, markerscale=1.5, **tight)


def draw_splits(
    area: SubFigure, tree: pd.DataFrame, genes: pd.DataFrame, points: pd.DataFrame
) -> list[Axes]:
    """Each split's genes, above its cells. Returns the first panel of each kind."""
    splits, colours = tree[tree.outcome == "split"], type_colours(tree.cell_type.dropna())
    if splits.empty:
        axes = area.subplots()
        note(axes, f"The cells were left as one type: {tree.outcome.iloc[0]}.", width=80)
        return [axes]
    rows = math.ceil(len(splits) / PANELS_PER_ROW)
    columns = max(math.ceil(len(splits) / rows), 3)
    grid = area.add_gridspec(2 * rows, columns, height_ratios=[0.6, 1] * rows)
    for number, (_, node) in enumerate(splits.iterrows()):
        row, column = divmod(number, columns)
        draw_importance(
            area.add_subplot(grid[2 * row, column]), node, genes[genes.node == node.node]
        )
        cells = points[points.node == node.node]
        draw_points(area.add_subplot(grid[2 * row + 1, column]), cells, colours)
    return area.axes[:2]


def draw_embryos(area: SubFigure, names: pd.DataFrame, positions: pd.DataFrame) -> Axes:
    stages = [stage for stage in names.stage.unique() if (positions.stage == stage).any()]
    panels = area.subplots(1, 2 * len(stages)).reshape(-1, 2)
    for stage, pair in zip(stages, panels, strict=True):
        cells = positions[positions.stage == stage].reset_index(drop=True)
        colours = blastomere_colours(names[names.stage == stage], cells.blastomere)
        caveat = "\n(approximate)" if cells.approximate.any() else ""
        for axes, view in zip(pair, get_args(View), strict=True):
            has_room = len(stages) <= 2 and len(cells) <= MOST_LABELLED_CELLS
            draw_embryo(axes, cells, colours, view=view, labels=has_room)
            axes.set_title(f"{stage} cells, {view}{caveat}", size="medium")
    return panels[0, 0]


def draw_leiden(area: SubFigure, leiden: pd.DataFrame, agreement: pd.Series) -> Axes:
    ours, theirs, table = area.subplots(1, 3)
    names = sorted(set(leiden.cluster), key=natural_order)
    clusters = dict(zip(names, cycle(colormaps["tab20"](np.r_[0:20:2, 1:20:2])), strict=False))
    types = type_colours(leiden.cell_type)
    for axes, colours, title in (
        (ours, leiden.cell_type.map(types), "Coloured by cell type"),
        (theirs, leiden.cluster.map(clusters), f"By scanpy's Leiden clusters ({len(clusters)})"),
    ):
        axes.scatter(leiden.pc1, leiden.pc2, s=7, c=list(colours), linewidths=0)
        axes.set(xlabel="PC1 of log counts", ylabel="PC2 of log counts", title=title)
    counts = pd.crosstab(leiden.cluster, leiden.cell_type).loc[list(clusters), list(types)]
    bottoms = counts.cumsum(axis=1) - counts
    for name, colour in types.items():
        table.bar(list(clusters), counts[name], bottom=bottoms[name], color=colour, width=0.75)
    table.tick_params(axis="x", rotation=90 * (len(clusters) > 8))
    table.set_xticks(list(clusters)[:: 1 + len(clusters) // 15])
    table.set(xlabel="Leiden cluster", ylabel="Cells, by type")
    scores = f"{agreement.ari_cell_type:.2f} with types, {agreement.ari_embryo:.2f} with embryos"
    table.set_title(f"Adjusted Rand index\n{scores}", size="medium")
    return ours


def draw(
    cells: pd.DataFrame,
    tree: pd.DataFrame,
    genes: pd.DataFrame,
    points: pd.DataFrame,
    leiden: pd.DataFrame,
    agreement: pd.DataFrame,
    names: pd.DataFrame,
    positions: pd.DataFrame,
) -> Figure:
    stage, n_splits = tree.stage.iloc[0], int((tree.outcome == "split").sum())
    heights = {
        "tree": 0.7 + 0.17 * cells.cell_type.nunique(),
        "splits": 2.6 * math.ceil(n_splits / PANELS_PER_ROW) or 0.6,
    }
    if positions.stage.isin(names.stage).any():
        heights["embryos"] = 1.8 if names.stage.nunique() <= 2 else 1.3
    heights["leiden"] = 1.8
    figure = new_figure(height=sum(heights.values()))
    rows = figure.subfigures(len(heights), squeeze=False, height_ratios=[*heights.values()])
    areas = dict(zip(heights, rows.flat, strict=True))

    branches, confidence = areas["tree"].subplots(1, 2, width_ratios=[2, 1])
    draw_tree(branches, tree, members(names[names.stage == stage]))
    is_overruled = not cells.cell_type.isin(tree.node).all()
    title = "Clusters" if is_overruled else "Cell types"
    title += f" at {stage} cells, from {cells.embryo.nunique()} embryos"
    branches.set_title(title + ".\nThe known blastomeres are the types." * is_overruled)
    draw_confidence(confidence, cells)
    lettered = [branches, confidence, *draw_splits(areas["splits"], tree, genes, points)]
    if "embryos" in areas:
        lettered.append(draw_embryos(areas["embryos"], names, positions))
    scores = agreement[agreement.stage == stage].iloc[0]
    lettered.append(draw_leiden(areas["leiden"], leiden[leiden.stage == stage], scores))
    label_panels(lettered)
    return figure
