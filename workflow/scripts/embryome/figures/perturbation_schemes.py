"""The perturbations that ignore the network: random, transcription factors and multi-hit."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures import stage_bars
from embryome.figures.stage_bars import THOUSANDTHS, UNIT
from embryome.figures.style import label_panels, new_figure, note

NO_CELLS = "No cells could be matched between the stages."
NO_FACTORS = "No transcription factors were given, or no matched cell holds an enriched one."
NO_HITS = "Some stage has no cell to match that holds enough of the enriched genes."
LABELS = {"impact": "Disruption", "excess": "Excess over control"}


def draw_panel(
    axes: Axes, rows: pd.DataFrame, measure: str, colours: dict[str, str], title: str, why: str
) -> None:
    if rows.empty:
        note(axes, why, width=28)
    else:
        stage_bars.draw_bars(axes, rows, measure, colours, scale=THOUSANDTHS)
        axes.set(xlabel="Genes masked", ylabel=f"{LABELS[measure]}\n({UNIT})")
    axes.set_title(title)


def draw(*, summary: pd.DataFrame) -> Figure:
    figure, colours = new_figure(height=4.4), stage_bars.stage_colours(summary)
    random, factors, hits = (
        summary[summary["scheme"] == scheme]
        for scheme in ("random", "transcription_factor", "multi_hit")
    )
    panels = figure.subplot_mosaic("ACE;BDF", width_ratios=(1.5, 1, 1.3))
    contents = {
        "A": (random[random["size"] == 1], "impact", "One random gene", NO_CELLS),
        "B": (random[random["size"] > 1], "impact", "Several random genes", NO_CELLS),
        "C": (factors, "impact", "Enriched factors", NO_FACTORS),
        "D": (factors, "excess", "Enriched factors", NO_FACTORS),
        "E": (hits, "impact", "Eligibility-matched multi-hit", NO_HITS),
        "F": (hits, "excess", "Eligibility-matched multi-hit", NO_HITS),
    }
    for letter, (rows, measure, title, why) in contents.items():
        draw_panel(panels[letter], rows, measure, colours, title, why)
    if colours:
        handles = stage_bars.stage_handles(colours)
        figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 7))
    label_panels(panels[letter] for letter in contents)
    return figure
