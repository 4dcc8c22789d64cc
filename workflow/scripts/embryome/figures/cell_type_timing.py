"""Figure 3 of an atlas: when the cell types of high and low gene similarity appear."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.atlas.similarity.cell_type_timing import MIN_QUARTILE_SIZE, timing_units
from embryome.figures.atlas_text import p_text, shortened
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.figures.time_axis import curve_of, label_time_axis, thinned, time_labels

COLOURS = {"high": PALETTE[5], "middle": "#BBBBBB", "low": PALETTE[0]}
EACH_TIME, ONCE = "type and time point", "type"
MOST_NAMES = 6  # of each outer quartile
EQUAL = "at equal depth"


def side_by_side(values: pd.Series) -> pd.Series:
    """Offsets that spread equal values evenly about zero."""
    groups = values.groupby(values)
    sizes = groups.transform("size")
    return (groups.cumcount() - (sizes - 1) / 2) * min(0.07, 0.55 / sizes.max())


def draw_quartiles(
    axes: Axes, units: pd.DataFrame, times: pd.Series, colours: dict[str, str]
) -> None:
    sizes = {side: (units["quartile"] == side).sum() for side in ("high", "low")}
    if min(sizes.values()) < MIN_QUARTILE_SIZE:
        held = "{high} and {low}".format(**sizes)
        note(axes, f"The outer quartiles hold {held} values, too few to compare.", width=26)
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
        axes.scatter(x, timing, s=9, color=colours[side], linewidths=0, zorder=3)
    axes.set_xticks([0, 1], [f"{side}\n(n = {size})" for side, size in sizes.items()])
    shown = thinned(times)
    axes.set_yticks(shown.index, shown)
    axes.set_ylim(times.index.min() - 0.5, times.index.max() + 0.5)
    axes.set_xlabel("Quartile of similarity")


def name_extremes(axes: Axes, types: pd.DataFrame) -> None:
    """In a column beside the axes, in the order of similarity, so that no two names overlap."""
    ordered = types.sort_values("similarity")
    low, high = (ordered[ordered["quartile"] == side] for side in ("low", "high"))
    line = {"arrowstyle": "-", "color": "#DDDDDD", "linewidth": 0.4, "relpos": (0, 0.5)}
    for rows, start, step in ((low, 0.03, 0.075), (high[::-1], 0.97, -0.075)):
        for place, row in enumerate(rows.head(MOST_NAMES).itertuples()):
            axes.annotate(
                shortened(row.cell_type, 24),
                (row.time_order, row.similarity),
                (1.02, start + place * step),
                textcoords="axes fraction",
                va="center",
                color=COLOURS[row.quartile],
                fontsize="small",
                arrowprops=line,
                zorder=0,
            )


def draw(
    *,
    summary: pd.DataFrame,
    units: pd.DataFrame,
    tests: pd.DataFrame,
    curves: pd.DataFrame | None = None,
) -> Figure:
    figure = new_figure(height=2.7, width=8.2)
    if units.empty:
        note(figure.subplots(), "No cell type has enough genes that pass the similarity filters.")
        return figure

    times = time_labels(summary)
    overview, paper, once = panels = figure.subplots(1, 3, width_ratios=[1.5, 1, 1])
    points = curve_of(curves, "cell_type").rename(columns={"name": "cell_type", "value": "median"})
    types, depth = (units, "as sequenced") if curves is None else (timing_units(points), EQUAL)
    types = types[types["unit"] == ONCE]
    colours = types["quartile"].map(COLOURS)
    overview.scatter(types["time_order"], types["similarity"], s=12, c=colours, linewidths=0)
    name_extremes(overview, types)
    label_time_axis(overview, times)
    overview.set(xlabel="Mean time point", ylabel="Median gene similarity")
    overview.set_title(f"{len(types)} cell types, {depth}")

    p = tests.set_index("unit").loc[EACH_TIME, "p"]
    draw_quartiles(paper, units[units["unit"] == EACH_TIME], times, dict.fromkeys(COLOURS, GREY))
    title = "As in the paper: each type\nat each time point" + f", {p_text(p)}" * pd.notna(p)
    paper.set_title(title, color=GREY)
    paper.set_ylabel("Time point")
    draw_quartiles(once, types, times, COLOURS)
    once.set(title=f"Each type once,\n{depth}", ylabel="Mean time point")
    label_panels(panels)
    return figure
