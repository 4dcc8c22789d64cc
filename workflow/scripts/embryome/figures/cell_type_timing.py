"""Figure 3 of an atlas: when the cell types of high and low gene similarity appear."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.atlas_text import p_text
from embryome.figures.style import PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import label_time_axis, thinned, time_labels

COLOURS = {"high": PALETTE[5], "middle": "#BBBBBB", "low": PALETTE[0]}
UNITS = {
    "type and time point": ("Each type at each time point", "Time point"),
    "type": ("Each type once", "First time point"),
}


def side_by_side(values: pd.Series) -> pd.Series:
    """Offsets that spread equal values evenly about zero."""
    groups = values.groupby(values)
    sizes = groups.transform("size")
    return (groups.cumcount() - (sizes - 1) / 2) * min(0.07, 0.55 / sizes.max())


def draw_test(axes: Axes, units: pd.DataFrame, test: pd.Series, times: pd.Series) -> None:
    title, label = UNITS[test["unit"]]
    if pd.isna(test["p"]):
        axes.set_title(title)
        sizes = f"{test['n_high']} and {test['n_low']}"
        note(axes, f"The outer quartiles hold {sizes} values, too few to compare.", width=26)
        return
    for position, side in enumerate(("high", "low")):
        timing = units.loc[units["quartile"] == side, "time_order"]
        axes.boxplot(
            np.asarray(timing),
            positions=[position],
            widths=0.65,
            showfliers=False,
            showcaps=False,
            boxprops={"linewidth": 0.7},
            whiskerprops={"linewidth": 0.7},
            medianprops={"color": "black", "linewidth": 1.4},
        )
        x = position + side_by_side(timing)
        axes.scatter(x, timing, s=9, color=COLOURS[side], linewidths=0, zorder=3)
    axes.set_xticks([0, 1], [f"{side}\n(n = {test[f'n_{side}']})" for side in ("high", "low")])
    shown = thinned(times)
    axes.set_yticks(shown.index, shown)
    axes.set_ylim(times.index.min() - 0.5, times.index.max() + 0.5)
    axes.set(xlabel="Quartile of similarity", ylabel=label)
    axes.set_title(f"{title}\nMann–Whitney {p_text(test['p'])}")


def draw(*, summary: pd.DataFrame, units: pd.DataFrame, tests: pd.DataFrame) -> Figure:
    figure = new_figure(height=2.7)
    if units.empty:
        note(figure.subplots(), "No cell type has enough genes that pass the similarity filters.")
        return figure

    times = time_labels(summary)
    overview, *panels = figure.subplots(1, 3, width_ratios=[1.5, 1, 1])
    values = units[units["unit"] == "type and time point"]
    colours = values["quartile"].map(COLOURS)
    overview.scatter(values["time_order"], values["similarity"], s=10, c=colours, linewidths=0)
    label_time_axis(overview, times)
    overview.set_ylabel("Median gene similarity")
    overview.set_title(f"{values['cell_type'].nunique()} cell types")
    for axes, (_, test) in zip(panels, tests.iterrows(), strict=True):
        draw_test(axes, units[units["unit"] == test["unit"]], test, times)
    label_panels([overview, *panels])
    return figure
