"""Figure 5: hub neighbourhoods against degree-matched controls."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from embryome.figures import stage_bars
from embryome.figures.stage_bars import THOUSANDTHS, UNIT
from embryome.figures.style import label_panels, new_figure, note
from embryome.replicates import has_embryos

EMBRYO = {"marker": "o", "markersize": 2.2, "markerfacecolor": "white", "markeredgewidth": 0.4}
CONTROL = {"marker": "D", "markersize": 3.2, "markerfacecolor": "white", "markeredgewidth": 0.7}


def points(axes: Axes, x: np.ndarray, y: pd.Series, style: dict, label: str) -> Line2D:
    return axes.plot(x, y, linestyle="none", color="black", label=label, zorder=4, **style)[0]


def draw(*, summary: pd.DataFrame, embryos: pd.DataFrame) -> Figure:
    figure, colours = new_figure(height=2.7), stage_bars.stage_colours(summary)
    hubs, embryos = summary[summary["scheme"] == "hub"], embryos[embryos["scheme"] == "hub"]
    if hubs.empty:
        note(
            figure.subplots(),
            "No cell holds two genes of a hub's neighbourhood and a control for them.",
        )
        return figure
    excess, impact, masked, degree = panels = figure.subplots(1, 4, width_ratios=(2, 1, 1, 1))

    stage_bars.draw_bars(excess, hubs, "excess", colours, scale=THOUSANDTHS)
    dots = []
    if has_embryos(embryos):
        places = stage_bars.bar_places(embryos, sorted(hubs["size"].unique()), list(colours))
        beside = places + 0.18 / len(colours)
        dots = [points(excess, beside, embryos["excess"] * THOUSANDTHS, EMBRYO, "One embryo")]
    excess.set_ylabel(f"Excess disruption over control\n({UNIT})")

    places = stage_bars.draw_bars(impact, hubs, "impact", colours, scale=THOUSANDTHS)
    diamonds = points(impact, places, hubs["control_impact"] * THOUSANDTHS, CONTROL, "Control")
    impact.set_ylabel(f"Disruption\n({UNIT})")
    stage_bars.draw_bars(masked, hubs, "n_masked", colours, scale=1)
    masked.set_ylabel("Tokens masked per trial")
    stage_bars.draw_bars(degree, hubs, "degree", colours, scale=1)
    points(degree, places, hubs["control_degree"], CONTROL, "Control")
    degree.set_ylabel("Mean degree of masked genes")

    for axes in panels:
        axes.set_xlabel("Neighbourhood, m")
    handles = [*stage_bars.stage_handles(colours), *dots, diamonds]
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 7))
    label_panels(panels)
    return figure
