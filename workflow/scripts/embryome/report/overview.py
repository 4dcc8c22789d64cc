"""The report's first page for one dataset: its claims, and what was left out."""

import html

import pandas as pd

from embryome.claims.verdicts import COLOURS, NOT_SUPPORTED
from embryome.model.gate import LOSES
from embryome.replicates import replicate_note


def tag(name: str, text: object, style: str = "") -> str:
    return f'<{name} style="{style}">{html.escape(str(text))}</{name}>'


def claim_row(claim: pd.Series) -> str:
    value = "" if pd.isna(claim.observed) else f"{claim.observed:.3g}"
    interval = "" if pd.isna(claim.low) else f"{claim.low:.3g} to {claim.high:.3g}"
    notes = {"": claim.control, "Rests on: ": claim.rests_on, "To settle it: ": claim.to_settle}
    control = "<br>".join(
        tag("small", label + text, "color:#666")
        for label, text in notes.items()
        if pd.notna(text) and text
    )
    cells = [
        tag("b", claim.verdict, f"color:{COLOURS[claim.verdict]};white-space:nowrap"),
        f"{tag('span', claim.claim)}<br>{control}",
        tag("span", claim.paper),
        f"{value}<br>{tag('small', interval, 'white-space:nowrap')}",
    ]
    return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"


def rival_banner(claims: pd.DataFrame) -> list[str]:
    if not any(str(control).startswith(LOSES) for control in claims.control):
        return []
    text = f"{LOSES} (see the first row), so treat every claim that comes from it with doubt."
    return [tag("p", text, f"font-weight:bold;color:{COLOURS[NOT_SUPPORTED]}")]


def overview(
    name: str,
    claims: pd.DataFrame,
    skipped: pd.DataFrame,
    cells: pd.DataFrame | None,
    *,
    simulated: bool,
) -> str:
    note = "" if cells is None else replicate_note(cells)
    counts = ", ".join(f"{(claims.verdict == verdict).sum()} {verdict}" for verdict in COLOURS)
    header = "".join(tag("th", title) for title in ("Verdict", "Claim", "Paper", "Here (95%)"))
    parts = [
        '<meta charset="utf-8">',
        tag("h2", f"{name} (simulated data)" if simulated else name),
        *rival_banner(claims),
        tag("p", f"Claims: {counts}."),
        *([tag("p", note, "font-weight:bold")] if note else []),
        f"<table><thead><tr>{header}</tr></thead><tbody>",
        *(claim_row(claim) for _, claim in claims.iterrows()),
        "</tbody></table>",
    ]
    if len(skipped):
        reasons = (tag("li", f"{row.analysis}: {row.reason}") for row in skipped.itertuples())
        parts += [tag("h3", "Left out"), "<ul>", *reasons, "</ul>"]
    return "\n".join(parts)
