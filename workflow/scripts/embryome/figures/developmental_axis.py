"""Figure 1 of an atlas: gene and cell embeddings along the time course."""

from collections.abc import Callable
from functools import partial
from itertools import cycle

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embryome.figures.atlas_text import shortened
from embryome.figures.style import (
    GREY,
    PALETTE,
    SEQUENTIAL,
    colours_for,
    label_panels,
    new_figure,
    note,
)
from embryome.figures.time_axis import curve_of, draw_curve, label_time_axis, thinned, time_labels

MAX_NAMED_GROUPS = 14
DASHES = ("-", "--", ":", "-.")
NO_TERMS = "No term of any category has enough of the ranked genes to be tested."
NO_GENES = "Too few genes pass the similarity filters at every time point."


def draw_gene_similarity(axes: Axes, summary: pd.DataFrame, times: pd.Series) -> None:
    axes.set_title("Gene similarity,\nas sequenced")
    rows = summary[summary["level"] == "time"].dropna(subset="median")
    if rows.empty:
        note(axes, NO_GENES, width=22)
        return
    names = {"q05": "whislo", "q25": "q1", "median": "med", "q75": "q3", "q95": "whishi"}
    line = {"linewidth": 0.7}
    axes.bxp(
        rows[list(names)].rename(columns=names).to_dict("records"),
        positions=rows["time_order"],
        widths=0.6,
        showfliers=False,
        showcaps=False,
        patch_artist=True,
        manage_ticks=False,
        boxprops={"facecolor": PALETTE[4], **line},
        whiskerprops=line,
        medianprops={"color": "black"},
    )
    label_time_axis(axes, times)
    axes.set_ylabel("Mean cosine of a gene")


def draw_beyond_chance(axes: Axes, curves: pd.DataFrame, times: pd.Series) -> None:
    axes.set_title("Enrichment beyond\npermuted genes")
    terms = curves[curves["measure"].str.endswith(" terms") & (curves["depth"] == "equal")]
    if terms.empty:
        note(axes, NO_TERMS, width=22)
        return
    colours = colours_for(sorted(terms["measure"].unique()))
    markers = dict(zip(colours, cycle("os^Dv")))
    dashes = dict(zip(terms["name"].unique(), cycle(DASHES)))
    axes.axhline(0, color=GREY, linewidth=0.6, linestyle=":")
    for (measure, library), rows in terms.groupby(["measure", "name"]):
        draw_curve(axes, rows, colours[measure], marker=markers[measure], linestyle=dashes[library])
    keys = [
        Line2D([], [], color=colour, marker=markers[name], label=name.removesuffix(" terms"))
        for name, colour in colours.items()
    ]
    if len(dashes) > 1:
        keys += [Line2D([], [], color=GREY, ls=dash, label=name) for name, dash in dashes.items()]
    legend_above(axes, keys)
    label_time_axis(axes, times)
    axes.set_ylabel("z-score of the top terms")


def legend_above(axes: Axes, keys: list[Line2D]) -> None:
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.11 * len(keys) * (high - low))
    axes.legend(handles=keys, loc="upper left", borderaxespad=0.1, labelspacing=0.2)


def draw_enrichment(axes: Axes, top: pd.DataFrame, times: pd.Series) -> None:
    axes.set_title("As in the paper,\nwith no null")
    if top.empty:
        note(axes, NO_TERMS, width=22)
        return
    categories = sorted(top["category"].unique())
    colours = colours_for(categories)
    markers = dict(zip(categories, cycle("os^Dv")))
    dashes = dict(zip(top["library"].unique(), cycle(DASHES)))
    for (library, category), rows in top.groupby(["library", "category"]):
        rows = rows.set_index("time_order").reindex(times.index)
        x, mean, sd, colour = rows.index, rows["mean_nes"], rows["sd_nes"], colours[category]
        axes.fill_between(x, mean - sd, mean + sd, color=colour, alpha=0.15, linewidth=0)
        axes.plot(x, mean, color=colour, linestyle=dashes[library])
        faces = np.where(rows["significant"] > 0, colour, "white")
        axes.scatter(
            x,
            mean,
            s=12,
            c=faces,
            marker=markers[category],
            edgecolors=colour,
            linewidths=0.8,
            zorder=3,
        )
    keys = [Line2D([], [], color=colours[c], marker=markers[c], label=c) for c in categories]
    if len(dashes) > 1:
        keys += [Line2D([], [], color=GREY, ls=dash, label=name) for name, dash in dashes.items()]
    keys.append(Line2D([], [], color=GREY, ls="", marker="o", mfc="white", label="none enriched"))
    legend_above(axes, keys)
    label_time_axis(axes, times)
    axes.set_ylabel("NES (mean ± SD over terms)")


def draw_cell_similarity(
    axes: Axes, cells: pd.DataFrame, curves: pd.DataFrame | None, times: pd.Series
) -> None:
    axes.set_title("Cell similarity")
    whole = cells[cells["level"] == "time"]
    x, mean, sd = whole["time_order"], whole["similarity"], whole["between_embryo_sd"]
    axes.fill_between(x, mean - sd, mean + sd, color=GREY, alpha=0.2, linewidth=0)
    axes.plot(x, mean, color=GREY, marker=".", label="as in the paper")
    looks = {
        "counts": (PALETTE[3], "^", "in log counts"),
        "equal": (PALETTE[2], "o", "at equal depth"),
    }
    for depth, (colour, marker, label) in looks.items():
        if len(rows := curve_of(curves, "cell similarity", depth)):
            draw_curve(axes, rows, colour, marker=marker, label=label)
    legend_above(axes, list(axes.get_lines())[::-1])
    label_time_axis(axes, times)
    axes.set_ylabel("Mean cosine between cells")


def draw_umap(axes: Axes, cells: pd.DataFrame, colours: pd.Series, keys: dict[str, str]) -> None:
    # In a fixed random order, so that no group hides the others.
    order = np.random.default_rng(0).permutation(len(cells))
    size = np.clip(8000 / len(cells), 0.4, 8)
    x, y = cells[["umap_1", "umap_2"]].to_numpy()[order].T
    axes.scatter(x, y, c=colours.to_numpy()[order], s=size, linewidths=0, rasterized=True)
    axes.set(xlabel="UMAP 1", ylabel="UMAP 2", xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    handles = [Line2D([], [], ls="", marker="o", color=colour) for colour in keys.values()]
    names = [shortened(name, 30) for name in keys]
    axes.legend(
        handles, names, loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, borderaxespad=0
    )


def draw_umap_by_time(axes: Axes, cells: pd.DataFrame, times: pd.Series) -> None:
    scale = mpl.colormaps[SEQUENTIAL](np.linspace(0, 0.95, len(times)))
    colours = dict(zip(times, map(to_hex, scale), strict=True))
    keys = {time: colours[time] for time in thinned(times)}
    draw_umap(axes, cells, cells["time"].map(colours).fillna("#CCCCCC"), keys)
    axes.set_title(f"{len(cells):,} cells by time point")


def draw_umap_by_label(axes: Axes, cells: pd.DataFrame, column: str) -> None:
    keys = colours_for(sorted(cells[column].value_counts().index[:MAX_NAMED_GROUPS]))
    colours = cells[column].map(keys)
    if colours.isna().any():
        keys["other or unlabelled"] = "#CCCCCC"
    draw_umap(axes, cells, colours.fillna("#CCCCCC"), keys)
    axes.set_title(f"By {column.replace('_', ' ')}")


def draw(
    *,
    genes: pd.DataFrame,
    cells: pd.DataFrame,
    umap: pd.DataFrame,
    curves: pd.DataFrame | None = None,
    enrichment: pd.DataFrame | None = None,
) -> Figure:
    times = time_labels(cells)
    # The claims name these letters, so they stay when a panel is left out.
    upper: dict[str, Callable[[Axes], None]] = {
        "A": partial(draw_gene_similarity, summary=genes, times=times),
        "B": partial(draw_beyond_chance, curves=curves, times=times),
        "C": partial(draw_cell_similarity, cells=cells, curves=curves, times=times),
        "D": partial(draw_enrichment, top=enrichment, times=times),
    }
    if enrichment is None:
        del upper["D"]
    if enrichment is None or curves is None:
        del upper["B"]
    lower: list[Callable[[Axes], None]] = [partial(draw_umap_by_time, cells=umap, times=times)]
    if labels := [column for column in ("domain", "cell_type") if column in umap]:
        lower.append(partial(draw_umap_by_label, cells=umap, column=labels[0]))

    figure = new_figure(height=5.4, width=8.2)
    panels = []
    for row, drawers in zip(
        figure.subfigures(2, 1, squeeze=False)[:, 0], ([*upper.values()], lower), strict=True
    ):
        for axes, drawer in zip(
            row.subplots(1, len(drawers), squeeze=False)[0], drawers, strict=True
        ):
            drawer(axes)
            panels.append(axes)
    label_panels(panels, [*upper, "E", "F"])
    return figure
