"""Eta on the fitted embryos, beside eta on embryos that were left out."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embryome.figures.stage_rows import heading, stages_in
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note

TEXT_COLUMNS = ("caveat",)
SERIES = {"eta": ("fitted embryos", GREY), "eta_held_out": ("held-out embryos", PALETTE[0])}


def draw_etas(axes: Axes, places: np.ndarray, rows: pd.DataFrame, style: str) -> None:
    """The first row is the model of independent cells."""
    for column, (label, colour) in SERIES.items():
        axes.plot(places, rows[column], style, color=colour, label=label)
    axes.axhline(rows.eta_held_out.iloc[0], color=PALETTE[0], linestyle="--", linewidth=0.6)
    axes.set_ylabel("η")


def draw(held_out: pd.DataFrame) -> Figure:
    stages = stages_in(held_out)
    figure, panels = new_figure(height=2.1 * len(stages)), []
    strips = figure.subfigures(len(stages), squeeze=False)[:, 0]
    for stage, strip in zip(stages, strips, strict=True):
        rows = held_out[held_out.stage == stage]
        hypotheses, sparse = rows[rows.model != "sparse"], rows[rows.model == "sparse"]
        is_scored = rows.eta_held_out.notna().any()
        heading(strip, rows, "" if is_scored else "Too few embryos to leave any out.")
        left, right = strip.subplots(1, 2)
        places = np.arange(len(hypotheses))
        draw_etas(left, places, hypotheses, "o")
        left.set_xticks(places, hypotheses.model)
        left.set(xlabel="Interactions", xlim=(-0.5, len(places) - 0.5))
        left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0)
        panels.append(left)
        if sparse.empty:
            note(right, "No sparse model: the stage lacks collective signal or placed cell types.")
            continue
        draw_etas(right, sparse.terms.to_numpy(), sparse, "o-")
        right.set_xlabel("Terms of the sparse model")
        right.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        panels.append(right)
    label_panels(panels)
    return figure
