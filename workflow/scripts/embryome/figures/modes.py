"""Figure 7: the paper's sparse model, and the collective modes by likelihood."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure, SubFigure
from matplotlib.ticker import MaxNLocator

from embryome.figures.embryo import View, draw_contacts_on, draw_embryo
from embryome.figures.interaction_graph import draw_graph
from embryome.figures.stage_rows import heading, split_rows
from embryome.figures.style import DIVERGING, GREY, PALETTE, PANEL, label_panels, new_figure, note
from embryome.figures.visibility import LEAST_VISIBLE

TEXT_COLUMNS = ("caveat",)
VIEWS: tuple[View, ...] = ("animal", "vegetal")
OLDER_RUN = "This older run's modes are by least squares, which can make up left-right ones."
TERMS_LISTED, LONGEST_TERM, MODES_SHOWN, GENES_SHOWN = 17, 52, 10, 6


def list_terms(axes: Axes, ranking: pd.DataFrame) -> None:
    terms = ranking[ranking.in_model]
    if terms.empty:
        note(axes, "The model has no interactions.")
        return
    lines = [
        f"{rank}. {term if len(term) <= LONGEST_TERM else term[: LONGEST_TERM - 1] + '…'}"
        for rank, term in zip(terms["rank"][:TERMS_LISTED], terms.term, strict=False)
    ]
    if len(terms) > TERMS_LISTED:
        lines.append(f"and {len(terms) - TERMS_LISTED} more")
    text = axes.text(0, 0.98, "\n".join(lines), va="top", size="small", linespacing=1.35)
    text.set_in_layout(False)
    axes.set_title("Least-squares terms, by rank", loc="left")
    axes.set_axis_off()


def draw_growth(axes: Axes, growth: pd.DataFrame, wanted: float) -> None:
    axes.plot(growth.terms, growth.eta, "o-", markersize=2, label="all covariances")
    axes.plot(growth.terms, growth.eta_between, "o-", markersize=2, label="between cells")
    axes.axhline(wanted, color=GREY, linestyle=":", linewidth=0.8)
    axes.set(xlabel="Top least-squares terms", ylabel="Fitted η", ylim=(-0.04, 1))
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)


def draw_shares(axes: Axes, shares: pd.DataFrame, method: str) -> None:
    leading = shares[shares["mode"] <= MODES_SHOWN].groupby("model", sort=False)
    looks = (method, PALETTE[0]), ("no interactions", GREY)
    for (_, rows), (label, colour) in zip(leading, looks, strict=True):
        axes.plot(rows["mode"], 100 * rows.share, "o-", color=colour, markersize=2.5, label=label)
        axes.vlines(rows["mode"], 100 * rows.low, 100 * rows.high, colour, linewidth=0.7)
    axes.set(xlabel="Mode", ylabel="Share of variance (%)", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(10, integer=True))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0)


def draw_overlaps(axes: Axes, overlaps: pd.DataFrame) -> None:
    profiles = overlaps.groupby("axis", sort=False)
    width = 0.8 / profiles.ngroups
    for index, (axis, rows) in enumerate(profiles):
        axes.bar(rows["mode"] - 0.4 + width * (index + 0.5), rows.overlap, width, label=axis)
    axes.set(
        xlabel="Mode", ylabel="Overlap (cosine)", ylim=(0, 1), xticks=overlaps["mode"].unique()
    )
    look = {"ncols": 2, "handlelength": 0.8, "columnspacing": 0.8, "handletextpad": 0.4}
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), borderaxespad=0, **look)


def draw_genes(axes: Axes, genes: pd.DataFrame) -> None:
    top = genes.head(GENES_SHOWN)
    axes.barh(range(len(top)), top.loading, color=GREY)
    axes.set_yticks(range(len(top)), top.gene, size="x-small")
    axes.axvline(0, color="black", linewidth=0.5)
    axes.tick_params(axis="x", labelsize="x-small")
    axes.tick_params(length=1.5, pad=1)
    axes.invert_yaxis()
    axes.set_xlabel("Gene loading", size="small", labelpad=1)


def draw_pattern(
    area: SubFigure,
    pattern: pd.DataFrame,
    positions: pd.DataFrame,
    contacts: pd.DataFrame,
    scale: ScalarMappable,
) -> None:
    """On the embryo, or as cells x PCs where its shape is not known."""
    pcs = pattern.groupby("pc")
    if positions.empty:
        axes = area.subplots()
        axes.imshow(scale.to_rgba(np.array([rows.value for _, rows in pcs])), aspect="auto")
        cells = pcs.get_group(1)
        sides = " " + cells.side.str[0].str.upper() if cells.side.nunique() > 1 else ""
        axes.set_xticks(range(len(cells)), cells.blastomere + sides, rotation=90, size="xx-small")
        axes.set_yticks(range(pcs.ngroups), [f"PC{pc}" for pc in pcs.groups], size="x-small")
        return
    panels = area.subplots(1, 2 * pcs.ngroups, squeeze=False)[0]
    for (pc, rows), pair in zip(pcs, panels.reshape(-1, 2), strict=True):
        for view, axes in zip(VIEWS, pair, strict=True):
            draw_embryo(axes, positions, scale.to_rgba(rows.value.to_numpy()), view=view)
            draw_contacts_on(axes, positions, contacts, view=view)
            axes.set_title(f"PC{pc}\n{view}", size="x-small", pad=1)


def side_statement(sides: pd.DataFrame) -> str:
    if sides.empty:
        return ""
    if not (test := sides.iloc[0]).passed:
        return "No left-right mode was found. "
    sign = "≤" if test.share > test.null_largest else "="
    return f"There is a left-right mode (p {sign} {test.p:.2g}). "


def from_older_run(shares: pd.DataFrame) -> pd.DataFrame:
    caveats = (shares.caveat.fillna("") + f" {OLDER_RUN}").str.strip()
    untested = {"low": np.nan, "high": np.nan, "visible": 1.0}
    return shares.assign(caveat=caveats, stands_out=~shares.sides_opposed, **untested)


def mode_title(mode: Any) -> str:
    interval = "" if np.isnan(mode.low) else f" ({mode.low:.1%} to {mode.high:.1%})"
    remark = "" if mode.stands_out else ". It is not clearly above noise"
    remark = ". It ties with another, so its pattern is arbitrary" if mode.tied else remark
    return f"Mode {mode.mode}: {mode.share:.1%} of the variance{interval}{remark}"


def draw(
    summary: pd.DataFrame,
    ranking: pd.DataFrame,
    growth: pd.DataFrame,
    edges: pd.DataFrame,
    shares: pd.DataFrame,
    patterns: pd.DataFrame,
    genes: pd.DataFrame,
    overlaps: pd.DataFrame,
    positions: pd.DataFrame,
    sides: pd.DataFrame | None = None,
) -> Figure:
    method = "by least squares" if sides is None else "by likelihood"
    if sides is None:
        shares, sides = from_older_run(shares), pd.DataFrame()
    modes = shares[(shares.model == "sparse") & shares["mode"].isin(patterns["mode"])]
    heights = [2.7, 1.8, *[1.1] * len(modes), 0.55]
    figure = new_figure(height=sum(heights))
    top, middle, *rows, key = split_rows(figure, heights)
    heading(top, shares, f"{side_statement(sides)}Least squares: {summary.statement.iloc[0]}")

    graph, terms = top.subplots(1, 2, width_ratios=[1.75, 1])
    cells = patterns[(patterns["mode"] == 1) & (patterns.pc == 1)]
    draw_graph(graph, cells, edges, positions)
    list_terms(terms, ranking)
    panels = middle.subplots(1, 3)
    draw_growth(panels[0], growth, summary.eta_wanted.iloc[0])
    draw_shares(panels[1], shares, method)
    draw_overlaps(panels[2], overlaps)
    label_panels([graph, terms, *panels])

    limit = np.abs(patterns.value).max() or 1
    scale = ScalarMappable(Normalize(-limit, limit), DIVERGING)
    contacts = edges[edges.family.isin(["midline", "directed"])]
    for row, letter, mode in zip(rows, "FGHIJKLM", modes.itertuples(), strict=False):
        embryos, loadings = row.subfigures(1, 2, width_ratios=[5, 1], squeeze=False)[0]
        look: dict[str, Any] = {"weight": 700, "color": "black" if mode.stands_out else GREY}
        look["gid"] = PANEL + letter
        embryos.suptitle(
            f"{letter}   {mode_title(mode)}", x=0.005, ha="left", size="medium", **look
        )
        if mode.visible < LEAST_VISIBLE:
            note(
                embryos.subplots(),
                "It lies between cells that the data cannot tell apart, so it is not drawn.",
                width=80,
            )
        else:
            pattern = patterns[patterns["mode"] == mode.mode]
            draw_pattern(embryos, pattern, positions, contacts, scale)
        draw_genes(loadings.subplots(), genes[genes["mode"] == mode.mode])

    margin, bar, remark = key.subplots(1, 3)
    for axes in (margin, remark):
        axes.set_axis_off()
    if len(positions) and len(contacts):
        margin.text(0, 0.5, "Lines are the single contacts of A.", color=GREY, size="small")
    key.colorbar(scale, cax=bar, orientation="horizontal", label="The mode's value in each cell")
    if len(positions):
        approximate = " Positions are approximate." * bool(positions.approximate.any())
        remark.text(1, 0.5, f"Anterior is up.{approximate}", ha="right", color=GREY, size="small")
    return figure
