"""The genes and programmes that mark a stage, tested over embryos."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from embryome.arrays import Floats
from embryome.atlas.discoveries import false_discovery_rates
from embryome.atlas.modules.pooled import EmbryoMean, Pools, embryo_mean

PRIOR_MOLECULES = 2  # added to both sides of a ratio, so that a stray molecule cannot lead
PEERS, PEER_FREEDOM = 100, 3
MARKER_FDR, LEAST_LEAD = 0.05, np.log2(1.5)
COLUMNS = ["stage", "name", "per_10k", "effect", "low", "high", "lead", "p", "fdr", "marks"]


def log_ratio(first: Floats, second: Floats, floor: float) -> Floats:
    return np.log((first + floor) / (second + floor))


def moderated(variance: Floats, freedom: Floats, abundance: Floats) -> tuple[Floats, Floats]:
    """Borrows from genes of like abundance, as limma does, since a few embryos say little.

    A variance is only ever raised: to the median of its peers, which is worth a few embryos more.
    """
    if (n_groups := len(variance) // PEERS) < 2:
        return variance, freedom
    groups = (pd.Series(abundance).rank() - 1) * n_groups // len(variance)
    typical = pd.Series(variance).groupby(groups).transform("median").to_numpy()
    return np.maximum(variance, typical), freedom + PEER_FREEDOM


def contrast(own: EmbryoMean, rest: EmbryoMean) -> dict[str, Floats | float]:
    """The log2 ratio with Welch's interval, and a one-sided test that the stage is higher.

    The variance is the jackknife's. An embryo that spans stages leaves all of them at once.
    """
    floor = PRIOR_MOLECULES * max(own.molecule, rest.molecule)
    effect = log_ratio(own.share, rest.share, floor)
    if not (own.is_replicated and rest.is_replicated):
        return {"effect": effect / np.log(2), "low": np.nan, "high": np.nan, "p": np.nan}
    parts = np.array([own.log_variance(floor), rest.log_variance(floor)])
    freedoms = np.array([[own.embryos - 1], [rest.embryos - 1]])
    variance = parts.sum(axis=0)
    freedom = variance**2 / (parts**2 / freedoms).sum(axis=0)
    if len(own.without.index.intersection(rest.without.index)):
        shifts = own.log_shifts(floor).sub(rest.log_shifts(floor), fill_value=0).to_numpy()
        counting = sum(side.molecule / (side.share + floor) for side in (own, rest))
        variance, freedom = np.maximum(np.square(shifts).sum(axis=0), counting), freedoms.min()
    variance, freedom = moderated(variance, freedom, own.share + rest.share)
    margin = special.stdtrit(freedom, 0.975) * np.sqrt(variance)
    effects = {"effect": effect, "low": effect - margin, "high": effect + margin}
    p = special.stdtr(freedom, -effect / np.sqrt(variance))
    return {name: value / np.log(2) for name, value in effects.items()} | {"p": p}


def stage_markers(pools: Pools, names: Sequence[str]) -> pd.DataFrame:
    """Each column of `pools`, at the stage where it is highest. The best markers come first."""
    units = pools.by_embryo_and("stage")
    at = units.labels["stage"]
    means = {stage: embryo_mean(units.where(at == stage)) for stage in at.unique()}
    if len(means) < 2 or not len(names):
        return pd.DataFrame(columns=COLUMNS)
    tables = []
    for stage, own in means.items():
        leads = [
            log_ratio(own.share, other.share, PRIOR_MOLECULES * max(own.molecule, other.molecule))
            for other in means.values()
            if other is not own
        ]
        row = {"stage": stage, "name": names, "per_10k": 1e4 * own.share}
        found = contrast(own, embryo_mean(units.where(at != stage)))
        tables.append(pd.DataFrame(row | found | {"lead": np.min(leads, axis=0) / np.log(2)}))
    table = pd.concat(tables, ignore_index=True)
    tested = table["p"].notna()
    table["fdr"] = pd.Series(
        false_discovery_rates(table["p"][tested].to_numpy()), table.index[tested]
    )
    marks = (table["fdr"] < MARKER_FDR) & (table["lead"] >= LEAST_LEAD)
    table["marks"] = np.select([marks, tested], ["yes", "no"], "not tested")
    table["order"] = table["low"].fillna(table["effect"]).clip(upper=table["lead"])
    highest = table[table["lead"] > 0]
    return highest.sort_values(["marks", "order"], ascending=False, kind="stable")[COLUMNS]
