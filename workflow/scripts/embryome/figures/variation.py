"""Figure 4: what is left after the known variation, and whether it is collective."""

import itertools
import string

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from embryome.figures.stage_rows import heading, split_rows, stages_in
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note

TEXT_COLUMNS = ("caveat", "problem")
GENE_CLASSES = ("zygotic", "maternal")
REMOVED = {
    "mean": ("centred", "black"),
    "cell type": ("less cell type or mother", PALETTE[4]),
    "mother": ("less cell type or mother", PALETTE[4]),
    "staging time": ("less staging time or embryo too", PALETTE[2]),
    "embryo": ("less staging time or embryo too", PALETTE[2]),
    "common shift": ("less the shift common to a cell's genes too", PALETTE[1]),
}
REFERENCES = {"shuffled": ("shuffled", GREY), "calibrated": ("no-interaction model", PALETTE[0])}
TESTS = ("across embryos", "within embryos")
RANKS_SHOWN = 20
GOLDEN = 0.618034  # its multiples spread points evenly, with no random numbers


def kind_of(summary: pd.Series) -> str:
    """Genes picked without the paper's rules stand in for the zygotic ones, but may not be."""
    return "selected" if summary.exploratory else str(summary.name)


def draw_spectra(axes: Axes, spectra: pd.DataFrame, summary: pd.Series) -> None:
    # Ranks that the removal emptied hold only rounding error.
    shown = (spectra["rank"] <= RANKS_SHOWN) & (spectra.singular_value > 1e-5 * summary.threshold)
    for removed, curve in spectra[shown].groupby("removed", sort=False):
        points = curve["rank"], curve.singular_value
        if removed == "permuted":
            axes.plot(*points, color=GREY, label="permuted")
        else:
            label, colour = REMOVED[str(removed)]
            axes.plot(*points, "o", color=colour, markersize=2, label=label)
    axes.axhline(summary.threshold, color=GREY, linestyle=":", linewidth=0.8, label="noise limit")
    axes.set(xlabel="Rank", ylabel="Singular value")
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    ticks = [m * 10.0**e for e in range(-6, 7) for m in ((1, 2, 5) if high < 100 * low else (1,))]
    ticks = [tick for tick in ticks if low <= tick <= high]
    ticks = (
        ticks
        if len(ticks) > 2
        else [t for t in MaxNLocator(4).tick_values(low, high) if low <= t <= high]
    )
    axes.set_yticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks([], minor=True)
    axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
    axes.set_title(
        f"{summary.genes:,} {kind_of(summary)} genes\nPCs above noise: {summary.above_null}"
    )


def draw_tests(axes: Axes, tests: pd.DataFrame, nulls: pd.DataFrame, summary: pd.Series) -> None:
    top = 1.08 * max(tests.delta.max(), nulls.delta.max(), 1e-9)
    places = zip((0, 1, 2.2, 3.2), itertools.product(TESTS, REFERENCES), strict=True)
    for x, (test, reference) in places:
        result = tests[(tests.test == test) & (tests.reference == reference)].iloc[0]
        null = nulls.delta[(nulls.test == test) & (nulls.reference == reference)]
        label, colour = REFERENCES[reference]
        spread = 0.6 * (np.arange(len(null)) * GOLDEN % 1 - 0.5)
        axes.plot(x + spread, null, ".", color=colour, markersize=1.2, label=label)
        axes.plot(x, result.delta, "D", color=PALETTE[5], markersize=3, label="data")
        p = f"{result.p:.3f}" if result.p < 0.1 else f"{result.p:.2f}"
        axes.text(x, top, f"p\n{p}", color=colour, size="small", ha="center", va="bottom")
    axes.set(xlim=(-0.6, 3.8), ylim=(0, 1.25 * top), ylabel="Deviation Δ")
    axes.set_xticks([0.5, 2.7], [test.replace(" ", "\n") for test in TESTS])
    axes.set_title(
        f"{kind_of(summary).capitalize()} genes\n{summary.pcs} PC{'s' * int(summary.pcs > 1)}"
    )


def draw(
    summary: pd.DataFrame,
    spectra: pd.DataFrame,
    tests: pd.DataFrame,
    nulls: pd.DataFrame,
    signal: pd.DataFrame,
) -> Figure:
    stages = stages_in(summary)
    figure = new_figure(height=2.15 * len(stages) + 0.4)
    *rows, key = split_rows(figure, [2.15] * len(stages) + [0.4])
    letters = itertools.cycle(string.ascii_uppercase)
    entries: dict[str, Artist] = {}
    for stage, row in zip(stages, rows, strict=True):
        verdict = signal[signal.stage == stage]
        found = f"Collective signal (p = {verdict.p.iloc[0]:.2g})." * bool(verdict.signal.iloc[0])
        heading(row, verdict, f"Embryos: {verdict.embryos.iloc[0]}. {found}".strip())
        panels = row.subplots(1, 4)
        for gene_class, left, right in zip(GENE_CLASSES, panels[:2], panels[2:], strict=True):
            about, curves, results, samples = (
                table[(table.stage == stage) & (table.gene_class == gene_class)]
                for table in (summary, spectra, tests, nulls)
            )
            status = about.set_index("gene_class").iloc[0]
            if not status.pcs:
                for axes in (left, right):
                    note(axes, f"No {gene_class} analysis: {status.problem}.", width=22)
                continue
            draw_spectra(left, curves, status)
            draw_tests(right, results, samples, status)
        label_panels(panels, letters)
        for axes in panels:
            handles, labels = axes.get_legend_handles_labels()
            entries |= dict(zip(labels, handles, strict=True))
    if entries:
        key.legend(entries.values(), entries, loc="center", ncols=4, markerscale=1.8)
    return figure
