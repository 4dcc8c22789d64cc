"""Draws a figure from its saved tables, in the project's style."""

import importlib
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterSciNotation
from matplotlib.transforms import Bbox

from embryome.errors import InputError
from embryome.figures.catalogue import CLAIMS, CLAIMS_OF, LETTERED_APART, MODEL_QUALITY
from embryome.figures.margins import claims_shown, write_margins
from embryome.figures.panels import extent, keep_only, members
from embryome.figures.style import PAGE_WIDTH, rc_params
from embryome.model.gate import rival_warning
from embryome.tables import read_tables

MM_PER_INCH, WIDTHS_MM = 25.4, (30, 500)
MARGIN, NARROWEST_PANEL = 0.04, 0.6  # inches
SMALLEST_FONT = 5  # points, below which journals refuse a figure
FITTINGS = 4


def allow_powers_of_ten(figure: Figure) -> None:
    """A log axis writes its ticks as formulas, which the style turns off for all other text."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                for label in axis.get_ticklabels(which="both"):
                    label.set_parse_math(True)


def fit_figure(figure: Figure, inches: float, *, height: float) -> None:
    """A long label may stand out beyond the figure, which then gives way to it."""
    figure.set_size_inches(inches - 2 * MARGIN, height)
    for _ in range(FITTINGS):
        figure.draw_without_rendering()
        if (excess := figure.get_tightbbox().width - inches) <= 0 or excess > inches / 4:
            return
        figure.set_figwidth(figure.get_figwidth() - excess - MARGIN)


def fit_panel(figure: Figure, chosen: list[Axes], inches: float) -> None:
    """Text keeps its size while the axes change theirs, so it takes a few tries."""
    for _ in range(FITTINGS):
        scale = (inches - 2 * MARGIN) * figure.dpi / extent(chosen).width
        figure.set_size_inches(*figure.get_size_inches() * scale)
        figure.draw_without_rendering()


def refuse_if_squeezed(figure: Figure, width_mm: float) -> None:
    widths = [axes.bbox.width / figure.dpi for axes in figure.axes]
    if width_mm < MM_PER_INCH * PAGE_WIDTH * 0.7 and statistics.median(widths) < NARROWEST_PANEL:
        raise InputError(
            f"This figure has too many panels to be read at {width_mm:g} mm. Give it 130 mm or "
            "more, or ask for its panels one by one."
        )


def pin_legends(figure: Figure) -> None:
    """Left alone, a shared legend would follow the edge of the page, and cover the verdicts."""
    for legend in figure.legends:
        anchor = legend.get_bbox_to_anchor().transformed(figure.transFigure.inverted())
        legend.set_bbox_to_anchor(anchor.frozen(), figure.transFigure)


def page_of(figure: Figure, frame: Bbox, inches: float | None) -> Bbox:
    """It holds the frame and its margins, and is as wide as was asked if they fit."""
    texts = [text.get_window_extent() for text in figure.texts if text.get_visible()]
    page = Bbox.union([frame, *texts]).transformed(figure.dpi_scale_trans.inverted()).padded(MARGIN)
    if inches is None or page.width - 2 * MARGIN > inches:
        return page
    return page.expanded(inches / page.width, 1)


def save_in_style(figure: Figure, style: dict[Any, Any], *, page: Bbox, dpi: int) -> None:
    """Fonts and ticks are settled on saving, and a page cut to the figure would lose its stamp."""
    save = figure.savefig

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
    panel: str | None = None,
    width_mm: float | None = None,
    **settings: Any,
) -> Figure:
    """Each named table becomes an argument of the module's `draw`."""
    if width_mm is not None and not WIDTHS_MM[0] <= width_mm <= WIDTHS_MM[1]:
        raise InputError("A figure's width must be from {} to {} mm.".format(*WIDTHS_MM))
    drawing = importlib.import_module(f"embryome.figures.{module}")
    text = getattr(drawing, "TEXT_COLUMNS", ())
    tables = {name: read_tables(paths, text=text) for name, paths in files.items() if paths}
    quality, claims = tables.pop(MODEL_QUALITY, None), tables.pop(CLAIMS, pd.DataFrame())
    warning = "" if quality is None else rival_warning(dict(quality.itertuples(index=False)))
    if len(claims):
        claims = claims_shown(
            claims, CLAIMS_OF[module], panel if module not in LETTERED_APART else None
        )
    inches, font = width_mm and width_mm / MM_PER_INCH, figures["font_size"]
    if inches and not panel:
        font = min(font, max(SMALLEST_FONT, font * inches / PAGE_WIDTH))
    with mpl.rc_context(style := rc_params(font_size=font)):
        figure = drawing.draw(**tables, **settings)
        allow_powers_of_ten(figure)
        if inches and not panel:
            fit_figure(figure, inches, height=figure.get_figheight() * font / figures["font_size"])
        # One layout serves every format, which halves the time.
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # with "none", each save would first draw it once more
        if panel:
            chosen = members(figure, panel.upper())
            if inches:
                fit_panel(figure, chosen, inches)
            frame, remarks = keep_only(figure, chosen)
        else:
            if width_mm:
                refuse_if_squeezed(figure, width_mm)
            pin_legends(figure)
            frame, remarks = figure.get_tightbbox().transformed(figure.dpi_scale_trans), []
        write_margins(
            figure,
            frame.transformed(figure.dpi_scale_trans.inverted()),
            warnings=[warning] * bool(warning) + ["SIMULATED DATA"] * simulated,
            remarks=remarks,
            claims=claims,
        )
        save_in_style(figure, style, page=page_of(figure, frame, inches), dpi=figures["dpi"])
    return figure
