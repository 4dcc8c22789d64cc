"""One look for every figure."""

import string
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

# Okabe and Ito's colours, then those of Tol's muted scheme: both suit colour-blind readers.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442"),
    *("#332288", "#882255", "#999933", "#44AA99", "#AA4499", "#117733", "#DDCC77", "#CC6677"),
)
GREY = "#7F7F7F"
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"
PAGE_WIDTH = 7.1  # inches: two columns of a journal
HEADING = "heading"  # the id of a title that may carry a caveat
PANEL = "panel-"  # and its letter: the id of a panel's label


def rc_params(*, font_size: float) -> dict[Any, Any]:
    return {
        "font.size": font_size,
        "axes.titlesize": font_size + 0.5,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.formatter.useoffset": False,
        "xtick.major.width": 0.6,
        "ytick.major.width": 0.6,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
        "legend.frameon": False,
        "legend.fontsize": font_size - 0.5,
        "figure.autolayout": False,  # a finished layout stays, whatever a user's own settings say
        "figure.constrained_layout.use": False,
        "image.cmap": SEQUENTIAL,
        "pdf.fonttype": 42,  # text stays editable
        "svg.fonttype": "none",  # likewise
        "svg.hashsalt": "embryome",  # or its ids would be random
        "text.parse_math": False,  # a name with dollar signs is not a formula
    }


def new_figure(*, height: float, width: float = PAGE_WIDTH) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def label_panels(panels: Iterable[Axes], letters: Iterable[str] = string.ascii_uppercase) -> None:
    for axes, letter in zip(panels, letters, strict=False):
        axes.annotate(
            letter,
            (0, 1),
            xycoords="axes fraction",
            xytext=(-14, 7),
            textcoords="offset points",
            ha="right",
            fontsize=mpl.rcParams["font.size"] + 3,
            fontweight="bold",
            gid=PANEL + letter,
        )


def note(axes: Axes, text: str, *, width: int = 40) -> None:
    """Fills a panel with the reason why it has nothing to show."""
    axes.set_axis_off()
    wrapped = textwrap.fill(text, width)
    axes.text(0.5, 0.5, wrapped, transform=axes.transAxes, ha="center", va="center", color=GREY)


def colours_for(names: Sequence[str]) -> dict[str, str]:
    """A colour for each name, in order."""
    if len(names) <= len(PALETTE):
        return dict(zip(names, PALETTE, strict=False))
    scale = mpl.colormaps["turbo"].resampled(len(names))
    return {name: to_hex(scale(index)) for index, name in enumerate(names)}
