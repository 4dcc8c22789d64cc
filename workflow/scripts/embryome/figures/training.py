"""The training curve, and the model's loss beside its baselines."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note
from embryome.model.gate import LOW_RANK, RANK_RULE, rival_in

FREQUENCIES = "frequency_baseline_loss"
LOSSES = {
    FREQUENCIES: ("Gene frequencies", GREY),
    "low_rank_baseline_loss": ("Low-rank model", PALETTE[2]),
    "rank_baseline_loss": ("Rank rule", PALETTE[2]),
    "swapped_rank_baseline_loss": ("Rank rule, context swapped", PALETTE[2]),
    "validation_loss": ("Model", PALETTE[0]),
    "swapped_context_loss": ("Model, context swapped", PALETTE[0]),
}


def draw_curve(axes: Axes, curve: pd.DataFrame, baselines: pd.Series, *, asked: str) -> None:
    if len(baselines):
        axes.plot(curve["epoch"], curve["training_loss"], "s-", color=PALETTE[1], label="Training")
    axes.plot(curve["epoch"], curve["validation_loss"], "o-", color=PALETTE[0], label="Held out")
    for (metric, loss), style in zip(baselines.items(), ("--", ":"), strict=False):
        label, colour = LOSSES[str(metric)]
        axes.axhline(loss, color=colour, linestyle=style, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="Epoch", ylabel=f"Loss on {asked} (nats)")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def draw_losses(axes: Axes, losses: pd.Series, *, asked: str) -> None:
    """As points, because the differences are small beside the losses."""
    shown = [metric for metric in LOSSES if metric in losses]
    for row, metric in enumerate(shown):
        loss, alpha = losses[metric], 0.5 if "swapped" in metric else 1
        axes.plot(loss, row, "o", markersize=6, color=LOSSES[metric][1], alpha=alpha)
        axes.annotate(f"{loss:.3f}", (loss, row), (0, 5), textcoords="offset points", ha="center")
    axes.set_yticks(range(len(shown)), [LOSSES[metric][0] for metric in shown])
    axes.set_ylim(len(shown) - 0.5, -0.6)
    axes.margins(x=0.15)
    axes.xaxis.set_major_locator(MaxNLocator(4))
    axes.set_xlabel(f"Held-out loss on {asked} (nats)")


def draw(*, quality: pd.DataFrame, curve: pd.DataFrame | None = None) -> Figure:
    losses, asked = quality.set_index("metric")["value"], "masked genes"
    beside_curve = [FREQUENCIES, RANK_RULE.metric]
    if rival_in(losses) == LOW_RANK:
        # This task's baselines and its training loss each answer other questions than its curve.
        losses, asked, beside_curve = losses.drop(RANK_RULE.metric), "hidden molecules", []
    figure = new_figure(height=2.5)
    left, right = figure.subplots(1, 2, width_ratios=(1.2, 1))
    if curve is None:
        note(left, "The model was trained on another dataset.")
    else:
        draw_curve(left, curve, losses[beside_curve], asked=asked)
    draw_losses(right, losses, asked=asked)
    label_panels([left, right])
    return figure
