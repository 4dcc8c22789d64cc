"""The hourglass under each control: every stage's value, and the depth of the waist."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embryome.atlas.networks.control_names import BALANCED, EQUAL_CELLS, SEED, UNCONTROLLED
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import label_stage_axis

MEASURES = {
    "modularity": ("Modularity", "Fall after the focus stage"),
    "cross_module_weight": ("Cross-module weight", "Dip at the focus stage"),
    "clustering": ("Clustering coefficient", "Dip at the focus stage"),
    "alpha": ("Exponent α", "Peak at the focus stage"),
}
LOOKS = {UNCONTROLLED: (GREY, "s"), EQUAL_CELLS: (PALETTE[1], "^"), BALANCED: (PALETTE[0], "o")}
NO_VALUE = "The networks are too small for this measure."


def draw_stages(axes: Axes, levels: pd.DataFrame, stages: list[str]) -> None:
    for shift, (control, (colour, marker)) in zip((-0.12, 0, 0.12), LOOKS.items(), strict=True):
        rows, x = levels[levels["control"] == control], np.arange(len(stages)) + shift
        axes.plot(x, rows["value"], color=colour, marker=marker, label=control)
        axes.vlines(x, rows["low"], rows["high"], color=colour, linewidth=0.8)
    label_stage_axis(axes, stages)


def draw_waists(axes: Axes, waists: pd.DataFrame) -> None:
    axes.axvline(0, color=GREY, linewidth=0.6, linestyle=":")
    for y, row in enumerate(waists.itertuples()):
        other = (PALETTE[4] if row.control.startswith(SEED) else GREY, "o")
        colour, marker = LOOKS.get(row.control, other)
        axes.plot([row.low, row.high], [y, y], color=colour, linewidth=0.8)
        axes.plot(row.value, y, color=colour, marker=marker)
    axes.set_yticks(range(len(waists)), waists["control"])
    axes.set_ylim(len(waists) - 0.5, -0.5)
    axes.xaxis.set_major_locator(MaxNLocator(3))


def draw(*, design: pd.DataFrame, levels: pd.DataFrame, waists: pd.DataFrame) -> Figure:
    heights = [1.9, 0.5 + 0.19 * waists["control"].nunique()]
    figure = new_figure(height=sum(heights) + 0.3, width=7.4)
    upper, lower = figure.subplots(2, len(MEASURES), height_ratios=heights)
    for top, bottom, (measure, (name, gap)) in zip(upper, lower, MEASURES.items(), strict=True):
        values, gaps = levels[levels["measure"] == measure], waists[waists["measure"] == measure]
        draw_stages(top, values, design["stage"].tolist())
        top.set_title(name)
        draw_waists(bottom, gaps)
        bottom.set_xlabel(gap)
        bottom.tick_params(labelleft=bottom is lower[0])
        for axes, table in ((top, values), (bottom, gaps)):
            if table["value"].isna().all():
                note(axes, NO_VALUE, width=20)
    upper[0].set_ylabel("Value in each stage")

    embryos = "{embryos_drawn} embryo(s)" if design["embryos"].any() else "no embryo recorded"
    size = "Each control network: {cells_drawn:,} cells, " + embryos + ", {depth:,} counts"
    handles, labels = upper[0].get_legend_handles_labels()
    title = size.format(**design.iloc[0])
    figure.legend(handles, labels, loc="outside lower center", ncols=len(LOOKS), title=title)
    label_panels([*upper, *lower])
    return figure
