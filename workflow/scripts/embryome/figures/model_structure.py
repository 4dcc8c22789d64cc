"""Figure 5: a sparse J, its dense inverse, and the covariances by type that data can show."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from embryome.arrays import Floats
from embryome.figures.stage_rows import heading
from embryome.figures.style import DIVERGING, label_panels, new_figure

TEXT_COLUMNS = ("caveat",)
LONGEST_NAME = 20


def draw_matrix(
    axes: Axes, matrix: Floats, names: Sequence[str], limit: float, *, title: str, label: str
) -> None:
    """Each name spans a block of PCs."""
    colours = colormaps[DIVERGING].with_extremes(bad="0.8")
    extent = (-0.5, len(names) - 0.5, len(names) - 0.5, -0.5)
    image = axes.imshow(
        matrix, colours, vmin=-limit, vmax=limit, extent=extent, interpolation="none"
    )
    step = -(-len(names) // 32)
    short = [n if len(n) <= LONGEST_NAME else n[: LONGEST_NAME - 1] + "…" for n in names[::step]]
    size = "x-small" if len(short) > 16 else "small"
    axes.set_xticks(range(0, len(names), step), short, rotation=90, size=size)
    axes.set_yticks(range(0, len(names), step), short, size=size)
    axes.tick_params(length=1.5, pad=1)
    axes.spines[:].set_visible(True)
    axes.set_title(title)
    is_clipped = np.nanmax(np.abs(matrix)) > limit
    axes.figure.colorbar(image, label=label, shrink=0.7, extend="max" if is_clipped else "neither")


def by_type(rows: pd.DataFrame, column: str, types: list[str], n_pcs: int) -> Floats:
    a, b = (rows[f"type_{end}"].map(types.index) * n_pcs + rows[f"pc_{end}"] - 1 for end in "ab")
    matrix = np.full((len(types) * n_pcs,) * 2, np.nan)
    matrix[a, b] = matrix[b, a] = rows[column]
    return matrix


def draw(scores: pd.DataFrame, covariances: pd.DataFrame, matrices: pd.DataFrame) -> Figure:
    hypothesis, n_pcs = matrices.hypothesis.iloc[0], matrices.pc_a.max()
    figure = new_figure(height=6.3)
    pcs = "PC1" if n_pcs == 1 else f"PC1 and PC{n_pcs} of each cell"
    heading(figure, scores, f"The {hypothesis} model, on {pcs}.")
    panels = figure.subplots(2, 2).ravel()

    cells = matrices[["cell_a", "side_a"]].drop_duplicates()
    has_sides = cells.side_a.nunique() > 1
    names = [f"{name} {side[0].upper()}" if has_sides else name for name, side in cells.to_numpy()]
    apart = (matrices.cell_a != matrices.cell_b) | (matrices.side_a != matrices.side_b)
    titles = {"coupling": "Interaction matrix J", "covariance": "Its inverse"}
    for axes, (column, title) in zip(panels, titles.items(), strict=False):
        matrix = matrices[column].to_numpy().reshape(len(names) * n_pcs, -1)
        limit = matrices[column][apart].abs().max() or 1
        draw_matrix(axes, matrix, names, limit, title=title, label=column.capitalize())

    types = list(dict.fromkeys(covariances.type_a))
    shown = (covariances.hypothesis == hypothesis) & (covariances.kind == "between cells")
    rows = covariances[shown & (covariances.pc_a <= n_pcs) & (covariances.pc_b <= n_pcs)]
    limit = np.abs(rows[["predicted", "measured"]].to_numpy()).max()
    titles = {
        "predicted": "Between cells, by type: model",
        "measured": "Between cells, by type: data",
    }
    for axes, (column, title) in zip(panels[2:], titles.items(), strict=True):
        matrix = by_type(rows, column, types, n_pcs)
        draw_matrix(axes, matrix, types, limit, title=title, label="Covariance")
    label_panels(panels)
    return figure
