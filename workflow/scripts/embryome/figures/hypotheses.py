"""Figure 6: three hypotheses for how cells interact, against the measured covariances."""

import itertools
import string

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.stage_rows import FAMILY_COLOURS, heading, split_rows, stages_in
from embryome.figures.style import label_panels, new_figure, note

TEXT_COLUMNS = ("caveat",)


def draw_comparison(axes: Axes, points: pd.DataFrame, score: pd.Series) -> None:
    colour = FAMILY_COLOURS[str(score.name)]
    axes.axline((0, 0), slope=1, color="black", linestyle="--", linewidth=0.6)
    axes.hlines(points.predicted, points.low, points.high, colour, linewidth=0.4, alpha=0.35)
    axes.plot(points.measured, points.predicted, "o", color=colour, markersize=1.8, mew=0)
    axes.set(xlabel="Measured covariance", ylabel="Model's covariance", aspect="equal")
    unsettled = "" if score.converged else " (fit not converged)"
    axes.set_title(
        f"{str(score.name).capitalize()}{unsettled}\n"
        f"η = {score.eta:.2f}; between cells {score.eta_between:z.2f}"
    )


def draw(scores: pd.DataFrame, covariances: pd.DataFrame) -> Figure:
    stages = stages_in(scores)
    figure = new_figure(height=2.75 * len(stages))
    letters = itertools.cycle(string.ascii_uppercase)
    for stage, row in zip(stages, split_rows(figure, [1] * len(stages)), strict=True):
        fits = scores[scores.stage == stage].set_index("hypothesis")
        points = covariances[(covariances.stage == stage) & (covariances.kind == "between cells")]
        values = points[["measured", "low", "high", "predicted"]].to_numpy()
        low, high = values.min(initial=0), values.max(initial=0)
        limits = low - 0.04 * (high - low), high + 0.04 * (high - low)
        heading(row, fits, f"With no interactions, η = {fits.eta['none']:.2f}.")
        panels = row.subplots(1, len(FAMILY_COLOURS))
        for name, axes in zip(FAMILY_COLOURS, panels, strict=True):
            if name in fits.index:
                draw_comparison(axes, points[points.hypothesis == name], fits.loc[name])
                axes.set(xlim=limits, ylim=limits)
            else:
                note(axes, f"No {name} model: which cells are {name}s is not known.", width=26)
        label_panels(panels, letters)
    return figure
