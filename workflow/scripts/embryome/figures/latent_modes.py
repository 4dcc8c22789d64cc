"""Which tissues vary together from embryo to embryo, in the model's latent space."""

import textwrap
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure, FigureBase
from matplotlib.ticker import MaxNLocator

from embryome.figures.atlas_text import p_text, shortened
from embryome.figures.stage_rows import CAUTION
from embryome.figures.style import (
    DIVERGING,
    GREY,
    PALETTE,
    SEQUENTIAL,
    label_panels,
    new_figure,
)

TEXT_COLUMNS = ("domain_a", "domain_b")
PAIRS_SHOWN, TIMES_NAMED = 10, 12
REPORTED = PALETTE[5]


def label(domain: str) -> str:
    return shortened(domain.replace("_", " "), 22)


def draw_units(axes: Axes, units: pd.DataFrame) -> None:
    domains = units.domain.unique()
    sizes = units.cells.where(units.status == "used").to_numpy(float).reshape(-1, len(domains)).T
    colours = mpl.colormaps[SEQUENTIAL].with_extremes(bad="0.9")
    scale = LogNorm(1, max(units.cells.max(), 10))
    image = axes.imshow(sizes, cmap=colours, norm=scale, aspect="auto", interpolation="none")
    axes.figure.colorbar(image, ax=axes, label="Cells", format="%g", pad=0.02)
    times = units.time.to_numpy()[:: len(domains)]
    middles = pd.Series(np.arange(len(times))).groupby(times, sort=False).mean()
    middles = middles.iloc[:: -(-len(middles) // TIMES_NAMED)]
    for edge in np.flatnonzero(times[1:] != times[:-1]):
        axes.axvline(edge + 0.5, color="white", linewidth=0.8)
    axes.set_xticks(middles, middles.index, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(domains)), map(label, domains))
    used = np.isfinite(sizes).sum()
    axes.set(xlabel="Embryos, by time point", title=f"{used} of {len(units)} units are used")


def draw_spectrum(axes: Axes, spectrum: pd.DataFrame, found: Any) -> None:
    axes.plot(spectrum["rank"], spectrum.singular_value, "o-", label="residuals")
    axes.plot(spectrum["rank"], spectrum.permuted, color=GREY, label="permuted")
    axes.axhline(spectrum.threshold.iloc[0], color="black", linestyle=":", linewidth=0.7)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    title = f"PCs kept: {found.pcs}\nCollective signal: {p_text(found.p)}"
    axes.set(xlabel="Rank", ylabel="Singular value", ylim=(0, None), title=title)
    axes.legend()


def draw_strengths(axes: Axes, pairs: pd.DataFrame, found: Any) -> None:
    shown = pairs.head(PAIRS_SHOWN)
    names = shown.domain_a.map(label) + " – " + shown.domain_b.map(label)
    colours = [REPORTED if reported else GREY for reported in shown.reported]
    axes.barh(range(len(shown)), shown.strength, color=colours)
    axes.axvline(found.threshold, color="black", linestyle="--", linewidth=0.7)
    axes.set_yticks(range(len(shown)), names)
    axes.invert_yaxis()
    axes.set(xlabel="SDs above a batch effect alone", title=f"Strongest of {len(pairs)} pairs")


def draw_ring(axes: Axes, domains: list[str], pairs: pd.DataFrame) -> None:
    angles = 2 * np.pi * (np.arange(len(domains)) + 0.5) / len(domains)
    places = dict(zip(domains, np.column_stack([np.sin(angles), np.cos(angles)]), strict=True))
    for pair in pairs[::-1].itertuples():
        ends = np.column_stack([places[pair.domain_a], places[pair.domain_b]])
        colour, width = (REPORTED, 2.2) if pair.reported else ("0.88", 0.5)
        axes.plot(*ends, color=colour, linewidth=width)
    for name, (x, y) in places.items():
        axes.plot(x, y, "o", color="0.25")
        side = "center" if abs(x) < 0.05 else "left" if x > 0 else "right"
        text = textwrap.fill(label(name), 14)
        level = "center" if abs(y) < 0.85 else "bottom" if y > 0 else "top"
        axes.text(1.12 * x, 1.1 * y, text, ha=side, va=level, size="small")
    title = "Tissues that vary together" if pairs.reported.any() else "No pair is reported"
    axes.set(xlim=(-2.1, 2.1), ylim=(-1.5, 1.5), aspect="equal", title=title)
    axes.set_axis_off()


def draw_modes(strip: FigureBase, modes: pd.DataFrame, domains: list[str]) -> Axes:
    panels = strip.subplots(1, modes["mode"].nunique(), sharey=True, squeeze=False)[0]
    for axes, (mode, rows) in zip(panels, modes.groupby("mode"), strict=True):
        pattern, first = rows.value.to_numpy().reshape(len(domains), -1), rows.iloc[0]
        image = axes.imshow(pattern, cmap=DIVERGING, vmin=-1, vmax=1, aspect="auto")
        axes.set_xticks(range(pattern.shape[1]), [f"PC{pc}" for pc in rows.pc.unique()])
        axes.set_yticks(range(len(domains)), map(label, domains))
        axes.set_title(
            f"Mode {mode}{' (tied)' * bool(first.tied)}: {first.share:.0%}\n"
            f"uniform: {first.uniform:.2f}"
        )
    strip.colorbar(image, ax=panels, label="Loading", pad=0.02)
    return panels[0]


def draw(
    summary: pd.DataFrame,
    units: pd.DataFrame,
    spectrum: pd.DataFrame,
    pairs: pd.DataFrame,
    modes: pd.DataFrame,
) -> Figure:
    found, row = summary.iloc[0], max(2.1, 0.9 + 0.12 * units.domain.nunique())
    figure = new_figure(height=0.3 + row * (3 if found.pcs else 1))
    is_noise = found.pcs and found.p > found.alpha and not found.reported
    text = found.statement + " No collective signal: the modes may be noise." * bool(is_noise)
    look = {"size": "medium", "weight": 700, "color": CAUTION if is_noise else "black"}
    figure.suptitle(textwrap.fill(text, 112, max_lines=3), x=0.005, ha="left", **look)
    if not found.pcs:
        if len(units):
            draw_units(figure.subplots(), units)
        return figure

    top, middle, bottom = figure.subfigures(3, squeeze=False)[:, 0]
    panels = [*top.subplots(1, 2, width_ratios=(3, 2)), *middle.subplots(1, 2, width_ratios=(2, 3))]
    domains, tested = modes.domain.unique().tolist(), pairs.dropna(subset="strength")
    draw_units(panels[0], units)
    draw_spectrum(panels[1], spectrum, found)
    draw_strengths(panels[2], tested, found)
    draw_ring(panels[3], domains, tested)
    label_panels([*panels, draw_modes(bottom, modes, domains)])
    return figure
