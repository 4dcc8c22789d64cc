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


def claim_in_words(claim: Any) -> str:
    numbers = f" {claim.observed:.3g}" * pd.notna(claim.observed)
    numbers += f" ({claim.low:.3g} to {claim.high:.3g})" * pd.notna(claim.low)
    return claim.claim + numbers + f". {COUNTS_DISAGREE}" * (COUNTS_DISAGREE in claim.control)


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
            for at, line in enumerate(wrapped(claim_in_words(claim), indent=INDENT)):
                yield "" if at else str(claim.verdict), INDENT, line

    if above := [line for warning in warnings for line in wrapped(warning, BOLD_LETTER)]:
        looks = {"ha": "right", "va": "bottom", "color": WARNING, "weight": 700}
        write(frame.x1, frame.y1 + em / 2, "\n".join(above), **looks)
    for row, (verdict, indent, line) in enumerate(beneath(), start=1):
        write(frame.x0 + indent * em, y := frame.y0 - LINE * row * em, line)
        if verdict:
            write(frame.x0, y, verdict, color=COLOURS[verdict], weight=700)
