"""Figure 1: the contact graph, the genes that differ between types, and the gene classes."""

import textwrap

import igraph
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embryome.arrays import Floats, Ints
from embryome.figures.style import DIVERGING, GREY, label_panels, new_figure, note
from embryome.figures.type_key import blastomere_colours, ink_on, type_colours
from embryome.lineage.geometry import Geometry

CLASSES = ["differential", "zygotic", "maternal", "analysed"]
GRAPH_POINTS = 150  # the width of the contact graph
NUDGES = 200


def lay_out(count: int, edges: Ints, radius: float) -> Floats:
    """Places in the unit square, nudged until no disc covers another or hides an edge."""
    places = np.array(igraph.Graph(count, edges.tolist()).layout_kamada_kawai().coords)
    is_end = (np.arange(count)[:, None, None] == edges).any(axis=2)

    def push(offsets: Floats, reach: float) -> Floats:
        distances = np.linalg.norm(offsets, axis=2, keepdims=True)
        return offsets * np.maximum(reach - distances, 0) / np.maximum(distances, 1e-9)

    for _ in range(NUDGES):
        places = (places - places.min(axis=0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
        starts, spans = places[edges[:, 0]], places[edges[:, 1]] - places[edges[:, 0]]
        offsets = places[:, None] - starts
        along = (offsets * spans).sum(axis=2) / np.maximum(np.square(spans).sum(axis=1), 1e-9)
        from_edges = push(offsets - along.clip(0, 1)[..., None] * spans, 1.5 * radius)
        from_edges[is_end] = 0
        from_discs = push(places[:, None] - places, 3 * radius).sum(axis=1)
        places += 0.1 * (from_discs + from_edges.sum(axis=1) - is_end @ from_edges.sum(axis=0) / 2)
    return places


def draw_contacts(axes: Axes, geometry: Geometry, names: pd.DataFrame) -> None:
    count = len(geometry.blastomeres)
    diameter = min(22, 76 / np.sqrt(count))
    places = lay_out(count, geometry.contacts, diameter / 2 / GRAPH_POINTS)
    colours = blastomere_colours(names, geometry.blastomeres)
    keys = []
    for label, pairs, colour, width in (
        ("sisters", geometry.sisters, "0.75", 3.5),
        ("contact", geometry.contacts, "0.25", 0.6),
    ):
        axes.add_collection(
            LineCollection([*places[pairs]], colors=colour, linewidths=width, zorder=1)
        )
        keys += [Line2D([], [], color=colour, linewidth=width, label=label)] * bool(len(pairs))
    rims = [1.3 * (cell in geometry.midline) for cell in range(count)]
    fills = list(colours.values())
    axes.scatter(places[:, 0], places[:, 1], diameter**2, fills, edgecolors="k", linewidths=rims)
    for (x, y), (name, colour) in zip(places, colours.items(), strict=True):
        size = min(6.5, 1.55 * diameter / max(len(name), 4))
        axes.text(x, y, name, ha="center", va="center", size=size, color=ink_on(colour))
    if len(geometry.midline):
        ring = "touches its mirror image"
        keys.append(Line2D([], [], ls="", marker="o", ms=6, mfc="none", color="k", label=ring))
    axes.legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
    axes.margins(0.1)
    axes.set_axis_off()


def draw_heat_map(axes: Axes, heat_map: pd.DataFrame) -> None:
    genes, cells = heat_map.gene.unique(), heat_map.drop_duplicates("cell")
    values = heat_map.centred_expression.to_numpy().reshape(len(genes), len(cells))
    limit = np.quantile(np.abs(values), 0.99)
    image = axes.imshow(
        values, cmap=DIVERGING, vmin=-limit, vmax=limit, aspect="auto", interpolation="none"
    )
    axes.figure.colorbar(
        image, ax=axes, shrink=0.45, extend="both", label="Log expression, less the gene's mean"
    )
    colours = type_colours(cells.cell_type)
    sizes = cells.cell_type.value_counts()[list(colours)].to_numpy()
    ends = np.cumsum(sizes) - 0.5
    axes.barh(len(genes) + 0.2, sizes, 1, ends - sizes, color=list(colours.values()))
    axes.vlines(ends[:-1], -0.5, len(genes) + 0.7, color="k", linewidth=0.4)
    axes.set_xticks(ends - sizes / 2, list(colours), rotation=90 * (len(colours) > 8))
    axes.set_yticks(range(len(genes)), genes, size="small")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(xlim=(-0.5, ends[-1]), ylim=(len(genes) + 0.7, -0.5), ylabel="Gene")
    axes.set_xlabel(f"{len(cells)} cells of {cells.embryo.nunique()} embryos, by type")


def draw_classes(axes: Axes, summary: pd.Series) -> None:
    bars = axes.barh(CLASSES, summary[CLASSES].to_numpy(int), color=GREY, height=0.6)
    axes.bar_label(bars, fmt="{:,.0f}", padding=2)
    axes.margins(x=0.2)
    axes.invert_yaxis()
    axes.set_xlabel(f"Genes, of {summary.genes:,} with a read")
    title = f"{'Exploratory' if summary.exploratory else 'Analysed'}: {summary.basis}"
    axes.set_title(textwrap.fill(title, 32))


def heat_map_title(stage: pd.Series, shown: int) -> str:
    lines = [
        f"{shown} of {stage.differential:,} differentially expressed genes, {stage.stage} cells"
        if stage.differential
        else f"No gene differs significantly at {stage.stage} cells: the leading {shown}"
    ]
    if stage.get("test") == "permutation":
        lines.append("By permutation: the paper's test needs more cells")
    return "\n".join(lines + ["Some of the types are provisional"] * bool(stage.get("provisional")))


def draw(
    heat_map: pd.DataFrame,
    summary: pd.DataFrame,
    geometry: pd.DataFrame,
    names: pd.DataFrame,
) -> Figure:
    figure, stage = new_figure(height=4.6), summary.iloc[0]
    left, right = figure.subfigures(1, 2, squeeze=False, width_ratios=[2, 3]).flat
    top, bottom = left.subfigures(2, height_ratios=[2.6, 1])
    contacts, heat, classes = top.subplots(), right.subplots(), bottom.subplots()
    if geometry.empty:
        note(contacts, "No contacts were given for this stage.")
    else:
        is_mirrored = 2 * len(names) == int(stage.stage)
        draw_contacts(contacts, Geometry.from_table(geometry, sides=1 + is_mirrored), names)
        contacts.set_title(f"Contacts at {stage.stage} cells" + ", one side" * is_mirrored)
    draw_heat_map(heat, heat_map)
    heat.set_title(heat_map_title(stage, heat_map.gene.nunique()))
    draw_classes(classes, stage)
    label_panels([contacts, heat, classes])
    return figure
