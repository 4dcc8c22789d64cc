"""The training curve, and the model's loss beside its baselines."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note

LOSSES = {
    "frequency_baseline_loss": ("Gene frequencies", GREY),
    "rank_baseline_loss": ("Rank rule", PALETTE[2]),
    "swapped_rank_baseline_loss": ("Rank rule, context swapped", PALETTE[2]),
    "validation_loss": ("Model", PALETTE[0]),
    "swapped_context_loss": ("Model, context swapped", PALETTE[0]),
}


def draw_curve(axes: Axes, curve: pd.DataFrame, losses: pd.Series) -> None:
    axes.plot(curve["epoch"], curve["training_loss"], "s-", color=PALETTE[1], label="Training")
    axes.plot(curve["epoch"], curve["validation_loss"], "o-", color=PALETTE[0], label="Held out")
    for metric, style in (("frequency_baseline_loss", "--"), ("rank_baseline_loss", ":")):
        label, colour = LOSSES[metric]
        axes.axhline(losses[metric], color=colour, linestyle=style, label=label)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel="Epoch", ylabel="Masked-gene loss (nats)")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def draw(*, quality: pd.DataFrame, curve: pd.DataFrame | None = None) -> Figure:
    losses = quality.set_index("metric")["value"]
    figure = new_figure(height=2.5)
    left, right = figure.subplots(1, 2, width_ratios=(1.2, 1))
    if curve is None:
        note(left, "The model was trained on another dataset.")
    else:
        draw_curve(left, curve, losses)
    for row, (metric, (_, colour)) in enumerate(LOSSES.items()):
        bar = right.barh(row, losses[metric], color=colour, alpha=0.5 if "swapped" in metric else 1)
        right.bar_label(bar, fmt="%.2f", padding=2)
    right.set_yticks(range(len(LOSSES)), [label for label, _ in LOSSES.values()])
    right.invert_yaxis()
    right.margins(x=0.14)
    right.set_xlabel("Held-out loss at mask tokens (nats)")
    label_panels([left, right])
    return figure
