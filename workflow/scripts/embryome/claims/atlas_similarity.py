"""The claims of Figures 1 to 3: how similarity changes over time.

`models` has the run's own tables, and then those of each further training seed.
"""

import itertools
import math
import string
from collections.abc import Collection, Iterator, Mapping, Sequence

import pandas as pd

from embryome.atlas.estimates import Estimate, over_models
from embryome.atlas.similarity import trend_statistics as statistics
from embryome.atlas.similarity.trend_controls import COUNTS, EQUAL, SEQUENCED
from embryome.atlas.similarity.trend_statistics import slope_of
from embryome.claims.atlas_rows import (
    COUNTS_DISAGREE,
    AtlasTables,
    Basis,
    Condition,
    first_estimate,
    judged,
    shown,
)
from embryome.claims.verdicts import NOT_TESTED, SUPPORTED, Claim, not_tested
from embryome.replicates import has_embryos

# The paper's domains: the sign of the trend, and its R².
DOMAINS = {
    "lateral_mesoderm": (-1, 0.709),
    "neural_crest": (-1, 0.743),
    "hematopoietic_system": (1, 0.470),
}
LETTERS = [
    *string.ascii_uppercase,
    *map("".join, itertools.product(string.ascii_uppercase, repeat=2)),
]
SLOPE = "The value is the slope per time point, at equal depth."
# Which genes are on moves the counts' similarity by a few percent, though cells vary as before.
LEAST_CHANGE = 0.05
WHOLE_CHANGE = f", as the whole change over the mean, which must exceed {LEAST_CHANGE} in size"
Z = "in z-scores beyond those of permuted genes, at equal depth"
ENRICHMENT = {
    slope_of(statistics.DEVELOPMENTAL): Claim(
        "Fig. 1B: The enrichment of developmental terms{library} rises over time.",
        "NES rises steadily",
        control=f"The value is the slope per time point, {Z}.",
    ),
    statistics.PEAK: Claim(
        "Fig. 1B: The enrichment of developmental terms{library} peaks near {peak}.",
        "a peak near 2 dpf",
        control=f"The value is the highest within one time point less the highest elsewhere, {Z}.",
    ),
    statistics.LEAD: Claim(
        "Fig. 1B: Housekeeping terms{library} are less enriched than developmental ones.",
        "they stay low",
        control=f"The value is the median gap over time points, {Z}.",
    ),
    statistics.STEADINESS: Claim(
        "Fig. 1B: Housekeeping terms{library} stay stable while developmental ones rise.",
        "they stay stable",
        control=f"The value is half the developmental slope less the size of theirs, {Z}.",
    ),
}
CELLS = Claim(
    "Fig. 1C: Cell similarity falls over time.", "a small, consistent fall", control=SLOPE
)
TIMING = Claim(
    "Fig. 3C: Cell types of low gene similarity come later.",
    "Mann-Whitney P = 0.00676",
    control="The value is the chance that a type of the lowest quartile is later than one of the "
    "highest, at equal depth and with each type counted once.",
)
TOO_FEW = "too few time points have enough cells, embryos and genes that pass the filters"
NO_HOUSEKEEPING = "no housekeeping term has enough genes that pass the filters"


def rows_of(tables: AtlasTables, statistic: str, name: str, depth: str) -> pd.DataFrame:
    table = tables["trends"]
    is_own = (table["statistic"] == statistic) & (table["name"].fillna("") == name)
    return table[is_own & (table["depth"] == depth)]


def trend_claim(
    models: Sequence[AtlasTables],
    statistic: str,
    name: str,
    claim: Claim,
    *,
    sign: int = 1,
    threshold: float = 0,
    in_counts: bool = True,
    lacking: str = TOO_FEW,
    among: int = 1,
) -> Claim:
    """At equal depth, in every model and in the counts themselves.

    A model's cosines also follow how far a cell lies from the atlas's mean, which can make a
    trend where the cells are as alike as ever. The intervals allow for picking it `among` many.
    """
    tables, own = models[0], rows_of(models[0], statistic, name, EQUAL)
    if math.isnan(first_estimate(own).value):
        return not_tested(claim, lacking)
    estimates = [
        first_estimate(rows_of(each, statistic, name, EQUAL)).among(among) for each in models
    ]
    counts, sequenced = (
        first_estimate(rows_of(tables, statistic, name, depth)) for depth in (COUNTS, SEQUENCED)
    )
    least, unit = (threshold, "") if statistic == statistics.LATER else (LEAST_CHANGE, WHOLE_CHANGE)
    conditions = [Condition(estimates, threshold)] + [Condition([counts], least)] * in_counts
    conditions = [each if sign > 0 else each.negated() for each in conditions]
    control = f"In the cells' log counts, with no model: {shown(counts)}{unit}. " * in_counts
    if conditions[0].verdict == SUPPORTED != conditions[-1].verdict:
        control += f"{COUNTS_DISAGREE} "
    embryos = own["embryos"].iloc[0] * has_embryos(tables["cells"])
    observed = over_models(estimates)
    return judged(
        claim,
        Estimate(estimates[0].value) if math.isnan(observed.value) else observed,
        f"{control}As sequenced: {shown(sequenced)}.",
        conditions,
        Basis(own["cells"].iloc[0], embryos, len(models)),
    )


def enrichment_claims(models: Sequence[AtlasTables], *, peak_time: str) -> Iterator[Claim]:
    trends = models[0]["trends"]
    libraries = trends.loc[trends["statistic"] == slope_of(statistics.DEVELOPMENTAL), "name"]
    has_peak = peak_time in {*models[0]["cells"]["time"]}
    reasons = {
        statistics.PEAK: f"it needs a value two time points before {peak_time}, and two after it"
        if has_peak
        else f"no time point is named {peak_time!r}. Set `claims.peak_time`"
    }
    for library in libraries.unique().tolist() or [""]:
        named = f" of {library}" * (libraries.nunique() > 1)
        lacking = dict.fromkeys(ENRICHMENT, TOO_FEW) | reasons
        if rows_of(models[0], slope_of(statistics.HOUSEKEEPING), library, EQUAL).empty:
            lacking |= dict.fromkeys([statistics.LEAD, statistics.STEADINESS], NO_HOUSEKEEPING)
        for statistic, claim in ENRICHMENT.items():
            claim = claim._replace(claim=claim.claim.format(library=named, peak=peak_time))
            why = lacking[statistic]
            if libraries.empty:
                why = "it needs `gene_sets` with enough genes in developmental terms"
            yield trend_claim(models, statistic, library, claim, in_counts=False, lacking=why)


def domain_calls(models: Sequence[AtlasTables], *, claimed: Collection[str]) -> pd.DataFrame:
    """Every domain's panel of Figure 2, and its trend by the rule of the paper's three.

    The others are not `claimed` in advance, so their intervals allow for their number.
    """
    rows, domains = [], list(models[0].get("domains", {"domain": []})["domain"])
    for domain, panel in zip(domains, LETTERS, strict=False):
        among = 1 if domain in claimed else len({*domains} - {*claimed})
        subject = slope_of(statistics.DOMAIN), domain, Claim("", "")
        rises, falls = (trend_claim(models, *subject, sign=sign, among=among) for sign in (1, -1))
        calls = {
            "too few time points": rises.verdict == NOT_TESTED,
            "rising": rises.verdict == SUPPORTED,
            "falling": falls.verdict == SUPPORTED,
        }
        call = next((name for name, holds in calls.items() if holds), "no clear trend")
        rows.append((domain, panel, rises.observed, rises.low, rises.high, call))
    return pd.DataFrame(rows, columns=["domain", "panel", "slope", "low", "high", "call"])


def domain_claim(models: Sequence[AtlasTables], domain: str, name: str) -> Claim:
    sign, r_squared = DOMAINS[domain]
    way, fits = "rises" if sign > 0 else "falls", models[0].get("domains")
    names = [] if fits is None else fits["domain"].tolist()
    panel = dict(zip(names, LETTERS, strict=False)).get(name, "")
    text = f"Fig. 2{panel}: Gene similarity {way} over time in the {domain.replace('_', ' ')}."
    claim = Claim(text, f"{way}, R² = {r_squared:.3f}", control=SLOPE)
    if fits is None:
        return not_tested(claim, "the config names no `columns.domain`")
    if name not in names:
        return not_tested(claim, f"no domain is named {name!r}. Set `claims.domains.{domain}`")
    return trend_claim(models, slope_of(statistics.DOMAIN), name, claim, sign=sign)


def timing_claim(models: Sequence[AtlasTables]) -> Claim:
    if "timing" not in models[0]:
        return not_tested(TIMING, "the config names no `columns.cell_type`")
    lacking = "too few cell types pass the filters to fill the outer quartiles"
    claim = trend_claim(models, statistics.LATER, "", TIMING, threshold=0.5, lacking=lacking)
    paper_p = models[0]["timing"].set_index("unit").loc["type and time point", "p"]
    if claim.verdict == NOT_TESTED or math.isnan(paper_p):
        return claim
    papers = f"The paper's test counts a type at every time point, and gives P = {paper_p:.2g}."
    return claim._replace(control=f"{claim.control} {papers}")


def similarity_claims(
    models: Sequence[AtlasTables], *, domains: Mapping[str, str], peak_time: str
) -> Iterator[Claim]:
    yield from enrichment_claims(models, peak_time=peak_time)
    yield trend_claim(models, slope_of(statistics.CELLS), "", CELLS, sign=-1)
    yield from (domain_claim(models, domain, domains[domain]) for domain in DOMAINS)
    yield timing_claim(models)
