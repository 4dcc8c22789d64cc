"""Whether a gene moves further under a mask than under its control, in the same cells."""

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests


def with_fdr(shifts: pd.DataFrame) -> pd.DataFrame:
    """Adds a one-sided paired t-test's `p_value`, and Benjamini and Hochberg's `fdr`.

    A gene with under two pairs, or with no spread among them, cannot be tested and gets 1.
    """
    t = shifts["paired_excess"] / shifts["paired_error"].where(shifts["paired_error"] > 0)
    p_values = np.nan_to_num(stats.t.sf(t, shifts["paired_cells"] - 1), nan=1.0)
    fdr = multipletests(p_values, method="fdr_bh")[1] if len(shifts) else p_values
    return shifts.assign(p_value=p_values, fdr=fdr)
