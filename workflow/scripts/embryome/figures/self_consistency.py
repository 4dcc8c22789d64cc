"""How much of a model is inferred again from data that it generated."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embryome.figures.stage_rows import heading
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note

TEXT_COLUMNS = ("caveat",)


def draw_ranks(axes: Axes, ranks: pd.DataFrame) -> None:
    if ranks.empty:
        note(axes, "The model has no interactions to find again.", width=26)
        return
    outcomes = {
        "in the new model": (ranks.in_model_again, "o", PALETTE[0]),
        "ranked lower": (ranks.kept_again & ~ranks.in_model_again, "o", PALETTE[1]),
        "zero in every fit": (~ranks.kept_again, "x", GREY),
    }
    for label, (chosen, marker, colour) in outcomes.items():
        if chosen.any():
            axes.plot(
                ranks["rank"][chosen], ranks.rank_again[chosen], marker, color=colour, label=label
            )
    axes.plot(ranks["rank"], ranks["rank"], color="black", linestyle="--", linewidth=0.6, zorder=1)
    axes.set(xlabel="Rank in the generating model", ylabel="Rank when inferred again")
    axes.set(xlim=(0.4, len(ranks) + 0.6), ylim=(0, None))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)


def draw_against_rotation(axes: Axes, overlaps: pd.DataFrame, column: str, unit: float) -> None:
    modes, mean = overlaps["mode"], unit * overlaps[f"{column}_rotated"]
    high = unit * overlaps[f"{column}_rotated_high"]
    axes.bar(modes - 0.2, unit * overlaps[column], 0.4, label="generating model")
    axes.bar(modes + 0.2, mean, 0.4, color=GREY, label="randomly rotated")
    axes.vlines(modes + 0.2, mean, high, color="black", linewidth=0.7)
    names = [f"{mode}{' (tied)' * tied}" for mode, tied in zip(modes, overlaps.tied, strict=True)]
    axes.set_xticks(modes, names)
    axes.set_xlabel("Mode")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)


def draw(ranks: pd.DataFrame, overlaps: pd.DataFrame) -> Figure:
    figure = new_figure(height=2.8)
    heading(figure, overlaps, "Terms and modes, inferred again from data that their models made.")
    panels = figure.subplots(1, 3)
    draw_ranks(panels[0], ranks)
    draw_against_rotation(panels[1], overlaps, "overlap", 1)
    panels[1].set(ylabel="Overlap with a new mode", ylim=(0, 1))
    draw_against_rotation(panels[2], overlaps, "share", 100)
    panels[2].set_ylabel("Share of new variance (%)")
    label_panels(panels)
    return figure
