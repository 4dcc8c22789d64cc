"""One dataset's report: a single HTML file that needs no network."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from embryome.atlas.perturbation.threshold import FDR, discoveries_first
from embryome.figures.visibility import LEAST_VISIBLE
from embryome.report.findings import Findings, Tables

MOST_POINTS = 8000  # more would make a browser slow to recolour them
GENES_PER_KNOCKOUT, GENES_PER_MODE = 25, 15
LABELS = ["time", "stage", "cell_type", "domain", "embryo", "batch"]
WHOLE = ("programmes", "activity", "knockout_summary", "shares", "patterns", "positions")


class Contents(NamedTuple):
    name: str
    simulated: bool
    findings: Findings
    overview: str  # HTML already. All other text is escaped.
    methods: str
    figures: Mapping[str, Path]


def by_column(table: pd.DataFrame) -> dict[str, Any]:
    """Each distinct text is written once, and numbers to four digits, to keep the page small."""

    def column(values: pd.Series) -> dict[str, Any]:
        if not pd.api.types.is_float_dtype(values):
            codes, levels = pd.factorize(values)
            return {"levels": levels.tolist(), "codes": codes.tolist()}
        return {"numbers": [float(f"{x:.4g}") if np.isfinite(x) else None for x in values]}

    return {name: column(table[name]) for name in table.columns}


def explored(tables: Tables) -> dict[str, pd.DataFrame]:
    """The rows and columns that the page's script looks things up in."""
    shown = {name: tables[name] for name in WHOLE if name in tables}
    if "umap" in tables:
        points = tables["umap"][["cell", "umap_1", "umap_2"]]
        points = points.sample(min(len(points), MOST_POINTS), random_state=0)
        cells = tables["cells"].sort_values("time_order", kind="stable")
        shown["umap"] = cells.merge(points).filter([*LABELS, "umap_1", "umap_2"])
        shown["umap"] = shown["umap"].dropna(axis=1, how="all")
    if "members" in tables:
        shown["members"] = tables["members"].drop(columns=["x", "y"])
        shown["edges"], shown["courses"] = tables["edges"], tables["courses"]
    if "knockouts" in tables:
        effects = discoveries_first(tables["knockouts"]).assign(found=lambda rows: rows.fdr < FDR)
        shown["knockouts"] = effects.groupby(["knockout", "stage"]).head(GENES_PER_KNOCKOUT)
    if "visible" in tables.get("shares", ()):
        shown["shares"] = tables["shares"].assign(hidden=lambda rows: rows.visible < LEAST_VISIBLE)
    if "mode_genes" in tables:
        shown["mode_genes"] = tables["mode_genes"].groupby(["stage", "mode"]).head(GENES_PER_MODE)
    return shown


def report_page(contents: Contents, tables: Tables, template: str, script: str) -> str:
    figures = contents.figures.items()
    pictures = {key: base64.b64encode(path.read_bytes()).decode() for key, path in figures}
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.from_string(template).render(
        contents._asdict(),
        figures=pictures,
        tables={key: by_column(table) for key, table in explored(tables).items() if len(table)},
        plotly=get_plotlyjs(),
        script=script,
    )
