"""An embryo as overlapping discs, seen from one pole."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Circle

from embryome.arrays import Bools, Floats

View = Literal["animal", "vegetal"]


def project(positions: pd.DataFrame) -> Floats:
    """Where each cell is drawn: anterior is up, and each side keeps its place in both views."""
    return positions[["x", "y"]].to_numpy(float)


def in_view(positions: pd.DataFrame, view: View) -> Bools:
    """The half of the cells nearest that pole, so that the two views show every cell once."""
    is_animal = (positions.z > positions.z.median()).to_numpy()
    if not is_animal.any():  # a flat embryo
        return ~is_animal
    return is_animal if view == "animal" else ~is_animal


def uncovered_middle(centres: Floats, radii: Floats) -> Floats:
    """The middle of what shows of the first disc, under the others."""
    grid = np.mgrid[-1:1:21j, -1:1:21j].reshape(2, -1).T
    points = centres[0] + radii[0] * grid[np.linalg.norm(grid, axis=1) < 1]
    shows = (np.linalg.norm(points[:, None] - centres[1:], axis=2) > radii[1:]).all(axis=1)
    return points[shows].mean(axis=0) if shows.any() else centres[0]


def draw_embryo(
    axes: Axes,
    positions: pd.DataFrame,
    colours: Sequence[Any] | np.ndarray | Mapping[str, Any],
    *,
    view: View,
    labels: bool = False,
) -> None:
    """`colours` has a colour for each row of `positions`, or for each blastomere's name."""
    if isinstance(colours, Mapping):
        colours = [colours[name] for name in positions.blastomere]
    centres, radii = project(positions), 0.8 * positions.radius.to_numpy(float)
    nearness = positions.z.to_numpy(float) * (1 if view == "animal" else -1)
    order = np.argsort(nearness, kind="stable")
    shown = order[in_view(positions, view)[order]]
    discs = [Circle(tuple(centres[cell]), radii[cell]) for cell in shown]
    fills = [colours[cell] for cell in shown]
    axes.add_collection(PatchCollection(discs, facecolors=fills, edgecolors="0.2", linewidths=0.3))
    for place, cell in enumerate(shown if labels else []):
        if positions.side.iloc[cell] == "right":
            is_dark = np.dot(to_rgb(colours[cell]), (0.3, 0.59, 0.11)) < 0.5
            look: dict[str, Any] = {"color": "white" if is_dark else "black", "size": "xx-small"}
            x, y = uncovered_middle(centres[shown[place:]], radii[shown[place:]])
            axes.text(x, y, positions.blastomere.iloc[cell], ha="center", va="center", **look)
    low, high = (centres - radii[:, None]).min(axis=0), (centres + radii[:, None]).max(axis=0)
    margin = 0.02 * (high - low).max()
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set_aspect("equal")
    axes.set_axis_off()


def draw_contacts_on(
    axes: Axes, positions: pd.DataFrame, contacts: pd.DataFrame, *, view: View
) -> None:
    """Those whose two cells are in view. One that is not `certain` is dotted."""
    shown = positions[in_view(positions, view)]
    place = dict(zip(zip(shown.blastomere, shown.side, strict=True), project(shown), strict=True))
    for certain, rows in contacts.groupby("certain"):
        pairs = rows[["cell_a", "side_a", "cell_b", "side_b"]].drop_duplicates().to_numpy()
        ends = [((a, side_a), (b, side_b)) for a, side_a, b, side_b in pairs]
        lines = [(place[a], place[b]) for a, b in ends if a in place and b in place]
        style = "-" if certain else ":"
        axes.add_collection(LineCollection(lines, colors="black", linewidths=0.6, linestyles=style))
