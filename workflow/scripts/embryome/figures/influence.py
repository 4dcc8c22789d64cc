"""Each stage's senders and receivers of attention, and the terms enriched among them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.atlas_text import shortened
from embryome.figures.style import PAGE_WIDTH, PALETTE, label_panels, new_figure, note

COLOURS = {"sender": PALETTE[5], "receiver": PALETTE[0], "neither": "#BBBBBB"}
NAMED_GENES = 5
NAMED_TERMS = 4


def draw_weights(axes: Axes, genes: pd.DataFrame) -> None:
    for role in ("neither", "sender", "receiver"):
        rows = genes[genes["role"] == role]
        axes.scatter(rows["received"], rows["sent"], s=4, c=COLOURS[role], lw=0, rasterized=True)
    axes.set(xlabel="Weight received", ylabel="Weight sent")
    axes.locator_params(nbins=4)


def draw_bars(axes: Axes, names: pd.Series, values: pd.Series, roles: pd.Series, rows: int) -> None:
    positions = np.arange(len(names))
    axes.barh(positions, values, color=roles.map(COLOURS), height=0.7)
    axes.set_yticks(positions, [shortened(name, 42) for name in names])
    axes.set_ylim(rows - 0.4, -0.6)
    axes.locator_params("x", nbins=3)


def draw_leaders(axes: Axes, genes: pd.DataFrame) -> None:
    ordered = genes.sort_values("influence", ascending=False)
    senders, receivers = (ordered[ordered["role"] == role] for role in ("sender", "receiver"))
    leaders = pd.concat([senders.head(NAMED_GENES), receivers.tail(NAMED_GENES)])
    if leaders.empty:
        note(axes, "No gene is in enough cells and stands out.", width=22)
        return
    draw_bars(axes, leaders["gene"], leaders["influence"], leaders["role"], 2 * NAMED_GENES)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_xlabel("Sent − received")


def draw_terms(axes: Axes, terms: pd.DataFrame, fdr: float) -> None:
    enriched = terms[terms["fdr"] < fdr].sort_values(["role", "p"], ascending=[False, True])
    best = enriched.drop_duplicates(["role", "term"]).groupby("role").head(NAMED_TERMS)
    if best.empty:
        reason = (
            f"No term is enriched at FDR < {fdr:g}." if len(terms) else "No term could be tested."
        )
        note(axes, reason, width=22)
        return
    strength = -np.log10(best["fdr"].clip(lower=1e-300))
    draw_bars(axes, best["term"], strength, best["role"], 2 * NAMED_TERMS)
    axes.set_xlabel("−log₁₀ FDR")


def draw(
    *, influence: pd.DataFrame, enrichment: dict[str, Any], terms: pd.DataFrame | None = None
) -> Figure:
    stages = list(influence.groupby("stage", sort=False))
    widths = [1.3, 1] if terms is None else [1.3, 1, 1]
    width = 4.6 if terms is None else PAGE_WIDTH
    figure = new_figure(height=1.85 * len(stages) + 0.25, width=width)
    panels = figure.subplots(len(stages), len(widths), squeeze=False, width_ratios=widths)
    for row, (stage, genes) in zip(panels, stages, strict=True):
        row[0].set_title(stage)
        draw_weights(row[0], genes)
        draw_leaders(row[1], genes)
        if terms is not None:
            draw_terms(row[2], terms[terms["stage"] == stage], enrichment["fdr"])
    _, senders, receivers = panels[0, 0].collections
    figure.legend(
        [senders, receivers],
        ["Mostly sends", "Mostly receives"],
        loc="outside lower center",
        ncols=2,
        markerscale=2.5,
    )
    label_panels(panels.ravel())
    return figure
