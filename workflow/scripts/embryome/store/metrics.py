"""Tables of `metric` and `value`."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from embryome.tables import read_table, write_table


def write_metrics(metrics: Mapping[str, float], path: Path) -> None:
    """As objects, so that a count is written as a whole number."""
    write_table(pd.DataFrame(metrics.items(), columns=["metric", "value"], dtype=object), path)


def read_metrics(path: Path) -> dict[str, float]:
    return dict(read_table(path).itertuples(index=False))
