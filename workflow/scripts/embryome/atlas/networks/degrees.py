"""A power law for the tail of a degree distribution, where the tail can bear one."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd
import powerlaw
from scipy.special import log_ndtr, zeta

from embryome.arrays import Floats, Ints

MIN_DISTINCT_DEGREES = 4
# The library's own limit is 3, which it returns in place of any steeper exponent.
MAX_EXPONENT = 12.0
# The library takes 1 - (1 - zeta), which keeps too few digits of a smaller zeta.
MIN_NORMALISER = 1e-11
# A lognormal nears a power law as its μ falls, and its density then underflows.
MIN_LOGNORMAL_MU = -50
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class PowerLawFit:
    """`likelihood_ratio` is standardised, and positive when the power law beats a lognormal."""

    verdict: str
    alpha: float = np.nan
    alpha_error: float = np.nan
    xmin: float = np.nan
    tail_genes: float = np.nan
    tail_decades: float = np.nan
    likelihood_ratio: float = np.nan
    likelihood_ratio_p: float = np.nan
    lognormal_mu: float = np.nan
    lognormal_sigma: float = np.nan


def exponent_error(alpha: float, *, xmin: float, n: float) -> float:
    """From the Fisher information of the discrete law. The usual (α - 1)/√n is too small for it."""
    step = 1e-2
    below, at, above = np.log(zeta(alpha + step * np.array([-1, 0, 1]), xmin))
    return float(step / np.sqrt(n * (below - 2 * at + above)))


def closest_tail(values: Ints, counts: Ints, *, min_tail: int) -> tuple[int, float] | None:
    """The degree whose tail has the least KS distance, and its exponent, if any tail will do.

    It is the library's own scan, for every candidate at once.
    """
    long_enough = (counts[::-1].cumsum() >= min_tail).sum()
    if (candidates := min(long_enough, len(values) - MIN_DISTINCT_DEGREES + 1)) < 1:
        return None
    at_least, xmins = counts[::-1].cumsum()[::-1], values[:candidates]
    mean_logs = ((counts * np.log(values))[::-1].cumsum()[::-1] / at_least)[:candidates]
    alphas, step = np.full(candidates, (1 + MAX_EXPONENT) / 2), 1e-6
    for halving in range(2, 22):  # bisects on the slope of the likelihood, which is concave
        slopes = np.log(zeta(alphas, xmins) / zeta(alphas + step, xmins)) / step - mean_logs
        alphas += np.sign(slopes) * (MAX_EXPONENT - 1) / 2**halving
    fitted = zeta(alphas[:, None], values) / zeta(alphas, xmins)[:, None]
    distances = np.triu(np.abs(fitted - at_least / at_least[:candidates, None])).max(axis=1)
    is_too_steep = alphas > MAX_EXPONENT - 1e-3
    best = np.argmin(distances + is_too_steep)
    return int(xmins[best]), np.nan if is_too_steep[best] else float(alphas[best])


def tail_exponent(degrees: Ints, *, min_tail: int) -> float:
    """The exponent of `fit_power_law`, without the slow comparison with a lognormal."""
    tail = closest_tail(*np.unique(degrees[degrees > 0], return_counts=True), min_tail=min_tail)
    return np.nan if tail is None else tail[1]


def fit_power_law(degrees: Ints, *, min_tail: int) -> PowerLawFit:
    """Discrete maximum likelihood, above the degree that gives the least KS distance."""
    degrees = degrees[degrees > 0]
    values, counts = np.unique(degrees, return_counts=True)
    if (tail := closest_tail(values, counts, min_tail=min_tail)) is None:
        return PowerLawFit(
            f"no fit: fewer than {min_tail} genes or {MIN_DISTINCT_DEGREES} degrees in the tail"
        )

    # The library warns about a fit that fails, which is checked below.
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        fit = powerlaw.Fit(
            degrees,
            discrete=True,
            estimate_discrete=False,
            xmin=tail[0],
            parameter_ranges={"alpha": [1, MAX_EXPONENT], "mu": [MIN_LOGNORMAL_MU, None]},
            verbose=0,
        )
        alpha = float(fit.power_law.alpha)
        if fit.power_law.noise_flag or not zeta(alpha, fit.xmin) > MIN_NORMALISER:
            return PowerLawFit("no fit: the tail falls too steeply for a power law")
        ratio, p = fit.distribution_compare("power_law", "lognormal", normalized_ratio=True)

    decades = float(np.log10(values[-1] / fit.xmin))
    if p < SIGNIFICANCE and ratio < 0:
        verdict = "a lognormal fits better"
    elif decades < 1:
        verdict = "the tail spans under one decade"
    elif p < SIGNIFICANCE:
        verdict = "a power law fits better"
    else:
        verdict = "a lognormal fits as well"
    return PowerLawFit(
        verdict,
        alpha=alpha,
        alpha_error=exponent_error(alpha, xmin=fit.xmin, n=fit.n),
        xmin=fit.xmin,
        tail_genes=fit.n,
        tail_decades=decades,
        likelihood_ratio=float(ratio),
        likelihood_ratio_p=float(p),
        lognormal_mu=float(fit.lognormal.mu),
        lognormal_sigma=float(fit.lognormal.sigma),
    )


def degree_distribution(degrees: Ints, fit: PowerLawFit) -> pd.DataFrame:
    """The share of genes with at least each degree: observed, and by both fits to the tail."""
    values, counts = np.unique(degrees, return_counts=True)
    tail = np.where(values >= fit.xmin, values, np.nan)
    tail_share = fit.tail_genes / len(degrees)

    def log_survival(degree: Floats | float) -> Floats:
        standard = (np.log(degree - 0.5) - fit.lognormal_mu) / fit.lognormal_sigma
        return log_ndtr(-standard)

    return pd.DataFrame(
        {
            "in_degree": values,
            "genes": counts,
            "share_at_least": counts[::-1].cumsum()[::-1] / len(degrees),
            "power_law": tail_share * zeta(fit.alpha, tail) / zeta(fit.alpha, fit.xmin),
            "lognormal": tail_share * np.exp(log_survival(tail) - log_survival(fit.xmin)),
        }
    )
