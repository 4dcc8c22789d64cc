"""Cuts one lettered panel out of a figure that has been laid out."""

from collections.abc import Iterator

from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from embryome.errors import InputError
from embryome.figures.style import HEADING, PANEL

SLACK = 0.15  # inches by which the panels of one row or column may be out of line
HANDLE = 0.45  # inches that an entry of a legend takes besides its text


def areas(figure: FigureBase) -> Iterator[FigureBase]:
    yield figure
    for part in figure.subfigs:
        yield from areas(part)


def letters_of(figure: Figure) -> dict[str, Text]:
    marked = figure.findobj(lambda artist: (artist.get_gid() or "").startswith(PANEL))
    return {str(text.get_gid()).removeprefix(PANEL): text for text in marked}  # type: ignore[misc]


def panel_of(axes: Axes, letters: dict[str, Text]) -> str:
    """Its own letter, or else the nearest one that lies above it and to its left."""
    if own := [letter for letter, text in letters.items() if text.axes is axes]:
        return own[0]
    box, slack = axes.bbox, SLACK * axes.figure.dpi
    places = {letter: text.get_window_extent() for letter, text in letters.items()}
    before = [
        (round(max(place.y1 - box.y1, 0) / (3 * slack)), box.x0 - place.x0, letter)
        for letter, place in places.items()
        if place.x0 < box.x0 + slack and place.y1 > box.y1 - slack
    ]
    return min(before)[2] if before else ""


def members(figure: Figure, letter: str) -> list[Axes]:
    letters = letters_of(figure)
    if letter not in letters:
        known = ", ".join(sorted(letters)) or "none"
        raise InputError(f"The figure has no panel {letter!r}. Its panels are: {known}.")
    return [axes for axes in figure.axes if panel_of(axes, letters) == letter]


def extent(chosen: list[Axes]) -> Bbox:
    """In pixels."""
    return Bbox.union([box for axes in chosen if (box := axes.get_tightbbox()) is not None])


def beneath(figure: Figure, frame: Bbox, legend: Legend) -> Legend:
    """A copy of the legend, with as many columns as fit the frame."""
    labels = [text.get_text() for text in legend.texts]
    widest = max(text.get_window_extent().width for text in legend.texts) + HANDLE * figure.dpi
    foot = figure.transFigure.inverted().transform((frame.intervalx.mean(), frame.y0))
    return figure.legend(
        [handle for handle in legend.legend_handles if handle is not None],
        labels,
        title=legend.get_title().get_text() or None,
        ncols=max(1, int(frame.width // widest)),
        loc="upper center",
        bbox_to_anchor=tuple(foot),
        bbox_transform=figure.transFigure,
    )


def keep_only(figure: Figure, chosen: list[Axes]) -> tuple[Bbox, list[str]]:
    """Hides all else. Returns what is left, in pixels, and the words that stood around it.

    Shared legends move beneath the panel. Headings carry caveats, so they must not be lost.
    """
    for text in letters_of(figure).values():
        text.set_visible(text.axes is None)
    frame, remarks, legends = extent(chosen), [], []
    for axes in figure.axes:
        axes.set_visible(axes in chosen)
    headings: dict[Text, bool] = {}
    for area in areas(figure):
        holds_it = any(axes.figure in areas(area) for axes in chosen)
        for text in area.texts:
            remarks += [text] * holds_it
            headings |= {text: holds_it} if text.get_gid() == HEADING else {}
            text.set_visible(False)
        for legend in area.legends:
            legend.set_visible(False)
            legends += [legend] * holds_it
    for legend in legends:
        frame = Bbox.union([frame, beneath(figure, frame, legend).get_window_extent()])
    if not any(headings.values()):  # one heading serves the whole figure
        remarks += headings
    return frame, [" ".join(text.get_text().split()) for text in remarks]
