"""Each stage's network by module, and each programme's history, activity and leading genes."""

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy import sparse
from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

from embryome.figures.atlas_text import shortened
from embryome.figures.module_networks import draw_network
from embryome.figures.style import (
    DIVERGING,
    GREY,
    PAGE_WIDTH,
    PALETTE,
    label_panels,
    new_figure,
    note,
)
from embryome.figures.time_axis import SLANTED, thinned

TEXT_COLUMNS = ("next_stage", "leading_genes", "factors")
MOST_PROGRAMMES, MOST_TYPES, MOST_NETWORKS_IN_ROW = 30, 20, 4
LABEL_WIDTH = 50
ROW_INCHES = 0.215
SCALE = Normalize(-2, 2)


def placed_links(links: pd.DataFrame, modules: pd.DataFrame) -> pd.DataFrame:
    """The links among `modules`, with the programme at each end."""
    own = modules[["stage", "module", "programme"]]
    return links.merge(own).merge(own.add_prefix("next_"))


def row_order(modules: pd.DataFrame, links: pd.DataFrame, stages: list[str]) -> pd.Index:
    """Linked programmes lie side by side, and such families run from early to late."""
    times = modules["stage"].map(stages.index).groupby(modules["programme"]).mean()
    ends = tuple(times.index.get_indexer(links[end]) for end in ("programme", "next_programme"))
    graph = sparse.csr_matrix((np.ones(len(links)), ends), (len(times),) * 2)
    _, family = connected_components(graph, directed=False)
    place = reverse_cuthill_mckee(graph).argsort()
    return times.index[np.lexsort([place, family, times.groupby(family).transform("mean")])]


def clipped(name: str, width: int) -> str:
    """Cuts the middle of a long term, since terms of one branch differ only at the end."""
    head = width * 2 // 5
    return name if len(name) <= width else f"{name[:head]}…{name[head + 1 - width :]}"


def gene_line(programme: pd.Series) -> str:
    """As many whole names as fit, with room for up to three factors."""
    genes = programme["leading_genes"].split(";")
    factors = programme["factors"].split(";") if pd.notna(programme["factors"]) else []
    if pd.isna(programme["term_fdr"]):
        genes = [gene for gene in genes if gene not in programme["name"].split(", ")]

    def fitting(names: list[str], width: int) -> str:
        joined = [", ".join(names[:count]) for count in range(len(names) + 1)]
        return [text for text in joined if len(text) <= max(0, width)][-1]

    named = fitting(factors[:3], LABEL_WIDTH // 2)
    tail = f"TF: {named}" * bool(named)
    others = [gene for gene in genes if gene not in named.split(", ")]
    return " | ".join(filter(None, [fitting(others, LABEL_WIDTH - len(tail)), tail]))


def draw_names(axes: Axes, programmes: pd.DataFrame, colours: dict[int, str]) -> None:
    size = mpl.rcParams["font.size"]
    for row, (number, programme) in enumerate(programmes.iterrows()):
        axes.text(0.055, row, str(number), ha="right", va="center_baseline", weight="bold")
        name = clipped(programme["name"], LABEL_WIDTH)
        style = "italic" if pd.isna(programme["term_fdr"]) else "normal"
        axes.text(0.105, row - 0.04, name, size=size - 1, style=style, in_layout=False)
        axes.text(
            0.105, row + 0.36, gene_line(programme), size=size - 2, c="#555555", in_layout=False
        )
    fill = [colours[number] for number in programmes.index]
    axes.barh(range(len(programmes)), 0.025, left=0.068, height=0.8, color=fill)
    axes.set_xlim(0, 1)
    axes.set_title("Programme and leading genes", loc="left")
    axes.set_axis_off()


def draw_history(
    axes: Axes,
    modules: pd.DataFrame,
    links: pd.DataFrame,
    markers: pd.DataFrame,
    rows: pd.Index,
    stages: list[str],
    colours: dict[int, str],
) -> None:
    def points(table: pd.DataFrame, prefix: str = "") -> np.ndarray:
        columns = pd.Index(stages).get_indexer(table[f"{prefix}stage"])
        return np.array([columns, rows.get_indexer(table[f"{prefix}programme"])])

    ends = np.stack([points(links).T, points(links, "next_").T], axis=2)
    for (x, y), programme, is_main in zip(ends, links["programme"], links["main"], strict=True):
        axes.plot(x, y, c=colours[programme], lw=1.8 if is_main else 0.6, zorder=1)
    sizes = 6 + 60 * modules["genes"] / modules["genes"].max()
    fill = modules["programme"].map(colours).tolist()
    x, y = points(modules)
    axes.scatter(x, y, s=sizes, c=fill, lw=0.3, edgecolors="white", zorder=2)
    tested = set(markers["stage"][markers["p"].notna()])
    whole = markers[(markers["kind"] == "programme") & markers["programme"].isin(rows)]
    x, y = points(whole[whole["marks"] == "yes"])
    axes.scatter(x + 0.07 * len(stages), y - 0.25, s=20, marker="*", c="black", lw=0, zorder=3)
    labels = [shortened(stage, 18) + " (no test)" * (stage not in tested) for stage in stages]
    axes.set_xticks(range(len(stages)), labels, **SLANTED)
    axes.set(xlim=(-0.5, len(stages) - 0.5), title="Stage")
    axes.spines["left"].set_visible(False)


def activity_grids(activity: pd.DataFrame, level: str, rows: pd.Index) -> pd.DataFrame:
    """Rows x (value, group). Cell types follow the rows, and only those with a peak are shown."""
    own = activity[activity["level"] == level]
    grid = own.pivot(index="programme", columns="name", values=["activity", "low", "high"]).loc[
        rows
    ]
    names = own["name"].unique()
    if level == "cell_type":
        values = grid["activity"]
        # A type of a few cells would lead by chance.
        cells = own.groupby("name")["cells"].first()
        peaks = (values / values.max(axis=1).to_numpy()[:, None]).max() * (cells / (cells + 10))
        shown = values[peaks.nlargest(MOST_TYPES).index]
        names = shown.columns[shown.to_numpy().argmax(axis=0).argsort(kind="stable")]
    return grid.reindex(columns=names, level=1)


def draw_activity(axes: Axes, grid: pd.DataFrame, title: str, *, thin: bool) -> None:
    folds = np.log2(grid["activity"].clip(lower=1e-3))
    axes.imshow(folds, cmap=DIVERGING, norm=SCALE, aspect="auto", interpolation="none")
    y, x = np.nonzero(((grid["low"] > 1) | (grid["high"] < 1)).to_numpy())
    dots = np.where(np.abs(folds.to_numpy()[y, x]) > 1.2, "white", "black")
    axes.scatter(x, y, s=1.5, c=dots.tolist(), lw=0)
    labels = pd.Series([clipped(name, 26) for name in folds.columns])
    labels = thinned(labels) if thin else labels
    axes.set_xticks(labels.index, labels, rotation=90, size=mpl.rcParams["font.size"] - 1.5)
    axes.set_title(title)
    axes.spines[:].set_visible(False)


def draw_key(axes: Axes, title: str, *, has_intervals: bool) -> None:
    """Hangs under the names, beside the other panels' labels."""
    size = mpl.rcParams["font.size"] - 1.5
    scale = mpl.colormaps[DIVERGING]
    swatches = [
        Patch(color=scale(SCALE(np.log2(fold))), label=f"Activity {label}")
        for fold, label in ((4, "4× or more"), (2, "2×"), (0.5, "½"), (0.25, "¼ or less"))
    ]
    marks = [
        Line2D([], [], c=GREY, lw=1.8, marker="o", label="Persists (dot: size)"),
        Line2D([], [], c=GREY, lw=0.6, label="Splits or merges"),
        Line2D([], [], c="black", lw=0, marker="*", ms=4, mew=0, label="Marks the stage"),
        Line2D([], [], c="black", lw=0, marker=".", ms=2, label="95% interval excludes 1×"),
    ]
    if not has_intervals:
        marks[-1] = Line2D([], [], lw=0, label="Too few embryos for intervals")
    axes.legend(
        handles=[*marks, *swatches],
        title=title,
        loc="upper left",
        bbox_to_anchor=(0, 0),
        ncols=2,
        alignment="left",
        columnspacing=1,
        fontsize=size,
        title_fontsize=size,
    )


def draw(
    *,
    programmes: pd.DataFrame,
    modules: pd.DataFrame,
    genes: pd.DataFrame,
    links: pd.DataFrame,
    activity: pd.DataFrame,
    markers: pd.DataFrame,
    edges: pd.DataFrame,
    stages: dict[str, list[str]],
) -> Figure:
    if programmes.empty:
        figure = new_figure(height=1.5)
        note(figure.subplots(), "No stage's network has a module.")
        return figure
    order, total = list(stages), len(programmes)
    modules = modules[modules["programme"] <= MOST_PROGRAMMES]
    links = (
        placed_links(links, modules) if len(links) else links.assign(programme=0, next_programme=0)
    )
    rows = row_order(modules, links, order)
    colours = {number: PALETTE[row % len(PALETTE)] for row, number in enumerate(rows)}
    grids = {level: activity_grids(activity, level, rows) for level in activity["level"].unique()}

    lines = -(-len(order) // MOST_NETWORKS_IN_ROW)
    columns = -(-len(order) // lines)
    heights = [lines * (min(PAGE_WIDTH / columns, 2.6) + 0.15), ROW_INCHES * len(rows) + 1.9]
    figure = new_figure(height=sum(heights))
    top, bottom = figure.subfigures(2, height_ratios=heights, squeeze=False)[:, 0]
    pictures = [top.add_subplot(lines, columns, place + 1) for place in range(len(order))]
    for axes, stage in zip(pictures, order, strict=True):
        own = genes[genes["stage"] == stage]
        draw_network(axes, own, edges[edges["stage"] == stage], colours)
        axes.set_title(f"{shortened(stage, 18)}: {len(own):,} genes")

    widths = [2.75, 1.15, *([1.2, 1.8] if len(grids) > 1 else [3])]
    names, history, *maps = bottom.subplots(1, len(widths), sharey=True, width_ratios=widths)
    draw_names(names, programmes.set_index("programme").loc[rows], colours)
    draw_history(history, modules, links, markers, rows, order, colours)
    for axes, (level, grid) in zip(maps, grids.items(), strict=True):
        shown, held = (
            grid["activity"].shape[1],
            activity["name"][activity["level"] == level].nunique(),
        )
        title = "Time point" if level == "time" else "Cell type"
        draw_activity(
            axes, grid, title + f" ({shown} of {held})" * (shown < held), thin=level == "time"
        )
    names.set(ylim=(len(rows) - 0.5, -0.5), yticks=[])
    draw_key(
        names, f"{len(rows)} of {total} programmes", has_intervals=activity["low"].notna().any()
    )
    label_panels([pictures[0]], "A")
    label_panels([names], "B")
    return figure
