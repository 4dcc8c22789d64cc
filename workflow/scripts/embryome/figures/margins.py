"""What is written above and beneath a figure: warnings, and the verdicts of its claims."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from embryome.claims.atlas_rows import COUNTS_DISAGREE
from embryome.claims.verdicts import COLOURS

WARNING = "#D55E00"
# In units of the font's size: a letter's mean width, plain and bold; a line; a verdict.
LETTER, BOLD_LETTER, LINE, INDENT = 0.56, 0.66, 1.4, 9.5


def claims_shown(claims: pd.DataFrame, start: str, panel: str | None) -> pd.DataFrame:
    """Those that begin so. The paper's `panel` shows its own, and those that name no panel."""
    own = claims[claims["claim"].str.startswith(start)]
    if not panel:
        return own
    letters = own["claim"].str.extract(r"^Fig\. S?\d+([A-Z, ]*):", expand=False).fillna("")
    return own[(letters == "") | letters.str.contains(panel.upper(), regex=False)]


def claim_in_words(claim: Any) -> str:
    numbers = f" {claim.observed:.3g}" * pd.notna(claim.observed)
    numbers += f" ({claim.low:.3g} to {claim.high:.3g})" * pd.notna(claim.low)
    return claim.claim + numbers + f". {COUNTS_DISAGREE}" * (COUNTS_DISAGREE in str(claim.control))


def write_margins(
    figure: Figure,
    frame: Bbox,
    *,
    warnings: Sequence[str],
    remarks: Sequence[str],
    claims: pd.DataFrame,
) -> None:
    """Outside `frame`, which is in inches, so that they cover nothing."""
    em = mpl.rcParams["font.size"] / 72

    def wrapped(text: str, letter: float = LETTER, indent: float = 0) -> list[str]:
        return textwrap.wrap(text, max(12, int((frame.width / em - indent) / letter)))

    def write(x: float, y: float, text: str, **looks: Any) -> None:
        figure.text(x / figure.get_figwidth(), y / figure.get_figheight(), text, **looks)

    def beneath() -> Iterator[tuple[str, float, str]]:
        yield from (("", 0, line) for remark in remarks for line in wrapped(remark))
        for claim in claims.itertuples():
            # In a narrow frame, the verdict has a line to itself.
            indent = INDENT * (frame.width > 4 * INDENT * em)
            lines = [""] * (not indent) + wrapped(claim_in_words(claim), indent=indent)
            for at, line in enumerate(lines):
                yield "" if at else str(claim.verdict), indent, line

    if above := [line for warning in warnings for line in wrapped(warning, BOLD_LETTER)]:
        looks = {"ha": "right", "va": "bottom", "color": WARNING, "weight": 700}
        write(frame.x1, frame.y1 + em / 2, "\n".join(above), **looks)
    for row, (verdict, indent, line) in enumerate(beneath(), start=1):
        y = frame.y0 - LINE * row * em
        if line:
            write(frame.x0 + indent * em, y, line)
        if verdict:
            write(frame.x0, y, verdict, color=COLOURS[verdict], weight=700)
