"""What a replicate of an atlas is: one name in the `embryo` column of its table of cells.

A name is one replicate wherever it occurs, since a batch can span time points. An atlas that
records no embryo has one name for all of its cells, and one replicate earns no interval.
"""

from collections.abc import Sequence

import pandas as pd

from embryome.inputs.messages import some

NOT_RECORDED = "not recorded"
NO_EMBRYOS = "No embryo is recorded (`columns.embryo`)."


def joined_names(columns: Sequence[pd.Series]) -> pd.Series:
    """One name for each combination of values. A value's own slash is escaped, so none collide."""
    if len(columns) == 1:
        return columns[0]
    first, *rest = (column.str.replace(r"([\\/])", r"\\\1", regex=True) for column in columns)
    return first.str.cat(rest, sep="/")


def has_embryos(table: pd.DataFrame) -> bool:
    return bool((table["embryo"] != NOT_RECORDED).any())


def recurring_names(cells: pd.DataFrame) -> list[str]:
    """The embryos that have cells at more than one time point."""
    n_times = cells.groupby("embryo", observed=True, sort=False)["time"].nunique()
    return [str(name) for name in n_times.index[n_times > 1] if name != NOT_RECORDED]


def replicate_note(cells: pd.DataFrame) -> str:
    """What a reader of the results must know of the replicates, or nothing."""
    if not has_embryos(cells):
        return (
            f"{NO_EMBRYOS} The cells of each time point are pooled, and neighbour accuracy holds "
            "out random cells in place of embryos. No claim gets an interval, so none is decided. "
            "If a column does name each cell's embryo or batch, set `columns.embryo` to it."
        )
    if names := recurring_names(cells):
        return (
            f"{len(names)} of the {cells['embryo'].nunique()} embryo names recur over time points: "
            f"{some(names)}. Each counts as one replicate, as a batch would. If they are different "
            "embryos, set `columns.embryo` to a list of the time and embryo columns, as in "
            "`embryo: [timepoint, fish]`."
        )
    return ""
