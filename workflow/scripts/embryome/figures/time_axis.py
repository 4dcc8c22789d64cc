"""An axis of time points or stages, evenly spaced in their order."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

MAX_LABELS = 12
SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


def time_labels(table: pd.DataFrame) -> pd.Series:
    """Each time point's name, indexed by its order."""
    return table.drop_duplicates("time_order").set_index("time_order")["time"].sort_index()


def thinned(labels: pd.Series) -> pd.Series:
    return labels.iloc[:: -(-len(labels) // MAX_LABELS)]


def label_time_axis(axes: Axes, labels: pd.Series) -> None:
    shown = thinned(labels)
    axes.set_xticks(shown.index, shown, **SLANTED)
    axes.set_xlim(labels.index.min() - 0.6, labels.index.max() + 0.6)
    axes.set_xlabel("Time point")


def curve_of(curves: pd.DataFrame | None, measure: str, depth: str = "equal") -> pd.DataFrame:
    """The rows of `similarity_curves.tsv` for one measure, with every name."""
    if curves is None:
        return pd.DataFrame(columns=["name", "time_order", "value", "low", "high"], dtype=float)
    return curves[(curves["measure"] == measure) & (curves["depth"] == depth)]


def draw_curve(axes: Axes, rows: pd.DataFrame, colour: str, **style: Any) -> None:
    """Each time point's value, with its 95% interval."""
    style.setdefault("marker", "o")
    axes.plot(rows["time_order"], rows["value"], color=colour, **style)
    axes.vlines(rows["time_order"], rows["low"], rows["high"], color=colour, linewidth=0.7)


def label_stage_axis(axes: Axes, stages: Sequence[str]) -> None:
    is_crowded = len(stages) * max(map(len, stages)) > 21
    axes.set_xticks(range(len(stages)), stages, **(SLANTED if is_crowded else {}))
    axes.set_xlim(-0.5, len(stages) - 0.5)
    axes.set_xlabel("Stage")
