"""Draws a figure from its saved tables, in the project's style."""

import importlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterSciNotation
from matplotlib.transforms import offset_copy

from embryome.claims.atlas_rows import COUNTS_DISAGREE
from embryome.claims.verdicts import COLOURS
from embryome.figures.catalogue import CLAIMS, CLAIMS_OF, MODEL_QUALITY
from embryome.figures.style import rc_params
from embryome.model.gate import rival_warning
from embryome.tables import read_tables


def stamp(figure: Figure, *, simulated: bool, warning: str) -> None:
    """Writes above the figure, where it can cover nothing; saving grows the page to hold it."""
    lines = [warning] * bool(warning) + ["SIMULATED DATA"] * simulated
    if lines:
        text = "\n".join(lines)
        figure.text(0.995, 1.002, text, ha="right", va="bottom", color="#D55E00", weight=700)


def write_verdicts(figure: Figure, claims: pd.DataFrame) -> None:
    """Beneath the figure, a line for each of its claims."""
    size = mpl.rcParams["font.size"]
    for line, claim in enumerate(claims.itertuples(), start=1):
        numbers = f" {claim.observed:.3g}" * pd.notna(claim.observed)
        numbers += f" ({claim.low:.3g} to {claim.high:.3g})" * pd.notna(claim.low)
        numbers += f". {COUNTS_DISAGREE}" * (COUNTS_DISAGREE in str(claim.control))
        style = {"color": COLOURS[claim.verdict], "weight": 700}
        for indent, text, looks in ((0, claim.verdict, style), (9.5, claim.claim + numbers, {})):
            shift = offset_copy(
                figure.transFigure, figure, indent * size, -1.4 * line * size, "points"
            )
            figure.text(0.01, 0, text, transform=shift, **looks)


def allow_powers_of_ten(figure: Figure) -> None:
    """A log axis writes its ticks as formulas, which the style turns off for all other text."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                for label in axis.get_ticklabels(which="both"):
                    label.set_parse_math(True)


def save_in_style(figure: Figure, style: dict[Any, Any], *, dpi: int) -> None:
    """Fonts and ticks are settled on saving, and a page cut to the figure would lose its stamp."""
    save, page = figure.savefig, figure.get_tightbbox().padded(0.04)

    def savefig(*arguments: Any, **options: Any) -> None:
        chosen: dict[str, Any] = {"dpi": dpi, "bbox_inches": page, **options}
        with mpl.rc_context(style):
            save(*arguments, **chosen)

    figure.savefig = savefig  # type: ignore[method-assign]


def draw_figure(
    module: str,
    files: Mapping[str, Sequence[Path]],
    *,
    figures: Mapping[str, Any],
    simulated: bool,
    **settings: Any,
) -> Figure:
    """Each named table becomes an argument of the module's `draw`."""
    drawing = importlib.import_module(f"embryome.figures.{module}")
    text = getattr(drawing, "TEXT_COLUMNS", ())
    tables = {name: read_tables(paths, text=text) for name, paths in files.items() if paths}
    quality, claims = tables.pop(MODEL_QUALITY, None), tables.pop(CLAIMS, None)
    warning = "" if quality is None else rival_warning(dict(quality.itertuples(index=False)))
    with mpl.rc_context(style := rc_params(font_size=figures["font_size"])):
        figure = drawing.draw(**tables, **settings)
        allow_powers_of_ten(figure)
        stamp(figure, simulated=simulated, warning=warning)
        if claims is not None:
            write_verdicts(figure, claims[claims["claim"].str.startswith(CLAIMS_OF[module])])
        # One layout serves every format, which halves the time.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        save_in_style(figure, style, dpi=figures["dpi"])
    return figure
