"""The correction for testing many things at once."""

from statsmodels.stats.multitest import multipletests

from embryome.arrays import Floats


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's, for any number of tests, even none."""
    return multipletests(p, method="fdr_bh")[1] if len(p) else p
