"""Which of a knockout's effects are discoveries, in its tables, its figure and the report alike."""

import pandas as pd

FDR = 0.05


def discoveries_first(effects: pd.DataFrame) -> pd.DataFrame:
    return effects.sort_values("fdr", key=lambda fdr: fdr >= FDR, kind="stable")
