"""Draws any figure: each named input table becomes an argument of its module's `draw`."""

import importlib

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatterSciNotation

from embryome.figures.style import rc_params
from embryome.steps.job import Job
from embryome.tables import read_tables


def stamp_simulated(figure: Figure) -> None:
    """Writes above the figure, where it can cover nothing; saving grows the page to hold it."""
    figure.text(
        0.995, 1.002, "SIMULATED DATA", ha="right", va="bottom", color="#D55E00", weight=700
    )


def allow_powers_of_ten(figure: Figure) -> None:
    """A log axis writes its ticks as formulas, which the style turns off for all other text."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                for label in axis.get_ticklabels(which="both"):
                    label.set_parse_math(True)


def run(job: Job) -> None:
    module = importlib.import_module(f"embryome.figures.{job.draws}")
    text = getattr(module, "TEXT_COLUMNS", ())
    tables = {name: read_tables(job.input.all(name), text=text) for name in job.input}
    settings = dict(job.settings)
    look, is_simulated = settings.pop("figures"), settings.pop("simulated")
    with mpl.rc_context(rc_params(font_size=look["font_size"])):
        figure = module.draw(**tables, **settings)
        allow_powers_of_ten(figure)
        if is_simulated:
            stamp_simulated(figure)
        # One layout serves both files, which halves the time.
        figure.draw_without_rendering()
        figure.set_layout_engine("none")
        page = figure.get_tightbbox().padded(0.04)
        figure.savefig(job.output["png"], dpi=look["dpi"], bbox_inches=page)
        figure.savefig(
            job.output["pdf"], dpi=look["dpi"], bbox_inches=page, metadata={"CreationDate": None}
        )
