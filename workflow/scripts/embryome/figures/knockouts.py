"""For each knockout, the genes that change most by stage, and its discoveries by cell type."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embryome.atlas.perturbation.threshold import FDR
from embryome.figures.atlas_text import shortened
from embryome.figures.style import GREY, colours_for, label_panels, new_figure, note

TEXT_COLUMNS = ("knockout",)
KNOCKOUTS, GENES, CELL_TYPES = 6, 12, 12
DOWN, UP = "#404040", "#B0B0B0"


def nothing_found(groups: pd.DataFrame) -> str:
    if groups.empty:
        return "No cell types are given."
    is_tested = ~groups["result"].str.startswith("Not tested")
    return (
        "Nothing beats the controls." if is_tested.any() else "Not tested: too few cells or genes."
    )


def draw_effects(axes: Axes, effects: pd.DataFrame, colours: dict[str, str]) -> None:
    found = effects[effects["fdr"] < FDR]
    leading = found.loc[found["effect"].abs().sort_values(ascending=False).index]
    genes = leading.drop_duplicates("gene").head(GENES).sort_values("effect")["gene"].tolist()
    for order, (stage, colour) in enumerate(colours.items()):
        rows = effects[(effects["stage"] == stage) & effects["gene"].isin(genes)]
        y = rows["gene"].map(genes.index).to_numpy(float) + 0.7 * (
            (order + 0.5) / len(colours) - 0.5
        )
        axes.hlines(y, rows["low"], rows["high"], color=colour, linewidth=0.7)
        faces = np.where(rows["fdr"] < FDR, colour, "white")
        axes.scatter(rows["effect"], y, s=9, c=faces, edgecolors=colour, lw=0.6, zorder=3)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(range(len(genes)), [shortened(gene, 24) for gene in genes])
    axes.set(ylim=(GENES - 0.4, -0.6), xlabel="Predicted change in √(share per 10,000)")


def draw_cell_types(axes: Axes, types: pd.DataFrame) -> None:
    rows = types.nlargest(CELL_TYPES, "found").query("found > 0")
    places = np.arange(len(rows))
    axes.barh(places, -rows["down"], color=DOWN, height=0.7)
    axes.barh(places, rows["up"], color=UP, height=0.7)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_yticks(places, [shortened(name, 28) for name in rows["name"]])
    axes.locator_params("x", nbins=5, integer=True)
    axes.xaxis.set_major_formatter(lambda count, _: f"{abs(count):g}")
    axes.set(ylim=(CELL_TYPES - 0.4, -0.6), xlabel="Genes down (left) and up (right)")


def draw(*, effects: pd.DataFrame, summary: pd.DataFrame) -> Figure:
    summary = summary.assign(found=summary["down"] + summary["up"])
    totals = summary.groupby("knockout", sort=False)["found"].sum()
    shown = totals.nlargest(KNOCKOUTS)
    heights = np.where(shown > 0, 1.9, 0.5)
    figure = new_figure(height=heights.sum() + 0.8)
    panels = figure.subplots(len(shown), 2, squeeze=False, height_ratios=heights.tolist())
    colours = colours_for(summary.loc[summary["level"] == "stage", "name"].unique().tolist())
    for (left, right), gene in zip(panels, shown.index, strict=True):
        own = summary[summary["knockout"] == gene]
        stages, types = (own[own["level"] == level] for level in ("stage", "cell_type"))
        left.set_title(f"Without {shortened(gene, 30)}, by stage")
        right.set_title("By cell type")
        if stages["found"].any():
            draw_effects(left, effects[effects["knockout"] == gene], colours)
        else:
            note(left, nothing_found(stages))
        if types["found"].any():
            draw_cell_types(right, types)
        else:
            note(right, nothing_found(types))

    title = f"Predicted from association, by {summary['readout'].iloc[0]}"
    if len(totals) > len(shown):
        title += f"\nThe {len(shown)} of {len(totals)} knockouts with most discoveries"
    figure.suptitle(title)
    if summary.loc[summary["level"] == "stage", "found"].any():
        dots = [Line2D([], [], marker="o", color=c, label=stage) for stage, c in colours.items()]
        dots += [Line2D([], [], marker="o", color=GREY, mfc="white", label=f"FDR ≥ {FDR}")]
        figure.legend(handles=dots, loc="outside lower center", ncols=min(len(dots), 7))
    label_panels(panels.ravel())
    return figure
