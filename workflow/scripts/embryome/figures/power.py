"""How many embryos it takes to detect a model's signal, and to find its terms."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.stats import binomtest

from embryome.figures.stage_rows import heading
from embryome.figures.style import GREY, PALETTE, label_panels, new_figure, note

TEXT_COLUMNS = ("caveat",)
REFERENCES = {"calibrated": ("calibrated", PALETTE[0]), "shuffled": ("paper's", PALETTE[1])}


def draw_rejections(axes: Axes, rows: pd.DataFrame) -> None:
    for (reference, truth), own in rows.sort_values("embryos").groupby(["reference", "truth"]):
        (label, colour), is_null = REFERENCES[reference], truth != "model"
        look = {"color": colour, "label": label + ", no interactions" * is_null}
        axes.plot(own.embryos, own.rejected / own.datasets, ":" if is_null else "o-", **look)
        if not is_null:
            tests = map(binomtest, own.rejected, own.datasets)
            low, high = zip(*(test.proportion_ci(method="wilson") for test in tests), strict=True)
            axes.fill_between(own.embryos, low, high, color=colour, alpha=0.15, linewidth=0)
    axes.axhline(rows.alpha.iloc[0], color="black", linewidth=0.4)
    axes.set(title=f"Test {rows.test.iloc[0]}", ylabel="Share of datasets that reject")


def draw_recall(axes: Axes, recalls: pd.DataFrame) -> None:
    if recalls.empty:
        note(axes, "The model has no interactions to find.", width=26)
        return
    for truth, own in recalls.groupby("truth"):
        colour, line = (PALETTE[2], "-") if truth == "model" else (GREY, ":")
        label = "recall" + ", no interactions" * (truth != "model")
        axes.plot(own.embryos, own.recall, ".", color=colour)
        axes.plot(own.groupby("embryos").recall.mean(), line, color=colour, label=label)
    axes.set(title="Sparse search", ylabel="Share of the true terms recalled")


def draw(tests: pd.DataFrame, recalls: pd.DataFrame) -> Figure:
    figure, first = new_figure(height=2.9), tests.iloc[0]
    heading(
        figure, tests, f"Embryos simulated from the {first.source} model of {first.terms} terms."
    )
    panels, sizes = figure.subplots(1, 3), sorted(set(tests.embryos))
    for axes, (_, rows) in zip(panels, tests.groupby("test"), strict=False):
        draw_rejections(axes, rows)
    draw_recall(panels[2], recalls)
    for axes in panels:
        axes.set(xscale="log", xlabel="Embryos", ylim=(-0.03, 1.03))
        axes.set_xticks(sizes, map(str, sizes))
        axes.minorticks_off()
    handles = [handle for axes in panels[1:] for handle in axes.get_legend_handles_labels()[0]]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    label_panels(panels)
    return figure
