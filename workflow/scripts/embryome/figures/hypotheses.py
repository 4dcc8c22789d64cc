"""Figure 6: three hypotheses for how cells interact, on held-out and on fitted embryos."""

import itertools
import string

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.stage_rows import FAMILY_COLOURS, heading, split_rows, stages_in
from embryome.figures.style import label_panels, new_figure, note

TEXT_COLUMNS = ("caveat",)


def leader(gains: pd.DataFrame, models: list[str]) -> str:
    """What the held-out embryos say, from each model's gain over each other one."""
    over_none = gains.observed[[f"{name} over none" for name in models]].to_numpy()
    if np.isnan(over_none).all():
        return "Too few embryos to leave any out."
    best = models[int(over_none.argmax())]
    if not gains.low[f"{best} over none"] > 0:
        return "No model clearly beats independent cells on held-out embryos."
    close = [name for name in models if name != best and not gains.low[f"{best} over {name}"] > 0]
    doubt = f", but is not clearly ahead of the {' or '.join(close)} model" * bool(close)
    return f"The {best} model predicts held-out embryos best{doubt}."


def draw_gains(
    axes: Axes, likelihoods: pd.DataFrame, gains: pd.DataFrame, models: list[str]
) -> None:
    if likelihoods.empty:
        note(axes, "No embryo was held out.", width=16)
        return
    for place, name in enumerate(models):
        each, mean = likelihoods.gain[likelihoods.model == name], gains.loc[f"{name} over none"]
        colour, spread = FAMILY_COLOURS[name], np.linspace(-0.3, -0.05, len(each))
        axes.plot(place + spread, each, "o", color=colour, markersize=2, mew=0, alpha=0.6)
        axes.vlines(place + 0.15, mean.low, mean.high, colour)
        axes.plot(place + 0.15, mean.observed, "D", color=colour)
    axes.axhline(0, color="black", linestyle="--", linewidth=0.6)
    axes.set_xticks(range(len(models)), models, rotation=25, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.6, len(models) - 0.5), title="Held-out embryos")
    axes.set_ylabel("Log likelihood, less that\nof independent cells")


def draw_comparison(axes: Axes, points: pd.DataFrame, score: pd.Series) -> None:
    colour = FAMILY_COLOURS[str(score.name)]
    axes.axline((0, 0), slope=1, color="black", linestyle="--", linewidth=0.6)
    axes.hlines(points.predicted, points.low, points.high, colour, linewidth=0.4, alpha=0.35)
    axes.plot(points.measured, points.predicted, "o", color=colour, markersize=1.8, mew=0)
    axes.set(xlabel="Measured covariance", ylabel="Model's covariance", aspect="equal")
    unsettled = "" if score.converged else " (fit not converged)"
    axes.set_title(
        f"{str(score.name).capitalize()}{unsettled}\n"
        f"fitted η = {score.eta:.2f}\nbetween cells {score.eta_between:z.2f}",
        size="medium",
    )


def draw(
    scores: pd.DataFrame,
    covariances: pd.DataFrame,
    likelihoods: pd.DataFrame | None = None,
    gains: pd.DataFrame | None = None,
) -> Figure:
    stages = stages_in(scores)
    figure = new_figure(height=2.5 * len(stages))
    letters = itertools.cycle(string.ascii_uppercase)
    for stage, row in zip(stages, split_rows(figure, [1] * len(stages)), strict=True):
        fits = scores[scores.stage == stage].set_index("hypothesis")
        points = covariances[(covariances.stage == stage) & (covariances.kind == "between cells")]
        values = points[["measured", "low", "high", "predicted"]].to_numpy()
        low, high = values.min(initial=0), values.max(initial=0)
        limits = low - 0.04 * (high - low), high + 0.04 * (high - low)
        first, *panels = row.subplots(1, 1 + len(FAMILY_COLOURS))
        alone = f"With no interactions, the fitted η is {fits.eta['none']:.2f}."
        if likelihoods is None or gains is None:
            heading(row, fits, alone)
            note(first, "This older run has no held-out likelihood.", width=16)
        else:
            own = gains[(gains.stage == stage) & (gains.measure == "held-out gain")]
            own, models = own.set_index("subject"), list(fits.index.drop("none"))
            heading(row, fits, f"{leader(own, models)} {alone}")
            draw_gains(first, likelihoods[likelihoods.stage == stage], own, models)
        for name, axes in zip(FAMILY_COLOURS, panels, strict=True):
            if name in fits.index:
                draw_comparison(axes, points[points.hypothesis == name], fits.loc[name])
                axes.set(xlim=limits, ylim=limits)
            else:
                note(axes, f"No {name} model: which cells are {name}s is not known.", width=20)
        label_panels([first, *panels], letters)
    return figure
