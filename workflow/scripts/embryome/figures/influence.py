"""Each stage's influencers and influenced genes, and the terms enriched among them."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.figures.atlas_text import shortened
from embryome.figures.style import PAGE_WIDTH, PALETTE, label_panels, new_figure, note

ROLES = ("influencer", "influenced")
COLOURS = {"neither": "#BBBBBB", "influencer": PALETTE[5], "influenced": PALETTE[0]}
# The first release named the roles by the flow of attention, which runs against influence.
FIRST_NAMES = {"receiver": "influencer", "sender": "influenced"}
NET = "Weight on − from others"
NAMED_GENES = 5
NAMED_TERMS = 4


def draw_weights(axes: Axes, genes: pd.DataFrame) -> None:
    for role, colour in COLOURS.items():
        rows = genes[genes["role"] == role]
        axes.scatter(rows["cells"], rows["net"], s=4, c=colour, lw=0, rasterized=True)
    if (genes["role"] != "too rare").any():
        axes.set_xscale("log")
        axes.tick_params("x", which="minor", labelbottom=False)
        axes.set_yscale(
            "symlog", linthresh=10 ** np.ceil(np.log10(genes["net"].abs().median() or 1))
        )
    axes.set(xlabel="Cells that hold the gene", ylabel=NET)


def draw_bars(axes: Axes, names: pd.Series, values: pd.Series, roles: pd.Series, rows: int) -> None:
    positions = np.arange(len(names))
    axes.barh(positions, values, color=roles.map(COLOURS), height=0.7)
    axes.set_yticks(positions, [shortened(name, 42) for name in names])
    axes.set_ylim(rows - 0.4, -0.6)
    axes.locator_params("x", nbins=3)


def draw_leaders(axes: Axes, genes: pd.DataFrame) -> None:
    ordered = genes.sort_values("net", ascending=False)
    influencers, influenced = (ordered[ordered["role"] == role] for role in ROLES)
    leaders = pd.concat([influencers.head(NAMED_GENES), influenced.tail(NAMED_GENES)])
    if leaders.empty:
        note(axes, "No gene is in enough cells and stands out.", width=22)
        return
    draw_bars(axes, leaders["gene"], leaders["net"], leaders["role"], 2 * NAMED_GENES)
    axes.axvline(0, color="black", linewidth=0.6)
    axes.set_xlabel(NET)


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
    if "net" not in influence:
        influence = influence.assign(net=-influence["influence"]).replace({"role": FIRST_NAMES})
        terms = None if terms is None else terms.replace({"role": FIRST_NAMES})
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
    figure.legend(
        panels[0, 0].collections[1:],
        ["Influencer: others draw on it", "Influenced: it draws on others"],
        title="Roles are places in a network of associations, and do not show who regulates whom.",
        loc="outside lower center",
        ncols=2,
        markerscale=2.5,
    )
    label_panels(panels.ravel())
    return figure
