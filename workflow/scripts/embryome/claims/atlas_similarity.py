"""The claims of Figures 1 to 3: how similarity changes over time."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from embryome.atlas.estimates import Estimate
from embryome.atlas.similarity.slopes import slopes
from embryome.claims.atlas_rows import AtlasTables, above, first_estimate, shown
from embryome.claims.verdicts import SUPPORTED, UNDERPOWERED, Claim, weakest

SIGNIFICANCE = 0.05
# The paper's domains: the sign of the trend, and its R².
DOMAINS = {
    "lateral_mesoderm": (-1, 0.709),
    "neural_crest": (-1, 0.743),
    "hematopoietic_system": (1, 0.470),
}
TOO_FEW = "too few time points have enough cells, embryos and genes that pass the filters"
NO_HOUSEKEEPING = "Not tested: no housekeeping term has enough genes that pass the filters."


def at_both_depths(
    tables: AtlasTables,
    statistic: str,
    name: str,
    claim: Claim,
    *,
    sign: int = 1,
    threshold: float = 0,
    agrees: bool = True,
) -> Claim:
    """The claim must hold as sequenced and at equal depth, and the figure's own test must agree."""
    table = tables["trends"]
    rows = table[(table["statistic"] == statistic) & (table["name"].fillna("") == name)]
    sequenced, equal = (first_estimate(rows[rows["depth"] == d]) for d in ("sequenced", "equal"))
    if math.isnan(sequenced.value):
        return claim._replace(control=f"Not tested: {TOO_FEW}.")
    signed: list[Estimate] = [each if sign > 0 else each.negated() for each in (sequenced, equal)]
    verdict = weakest([above(threshold, *signed), SUPPORTED if agrees else UNDERPOWERED])
    control = f"At equal depth: {shown(equal)}. {claim.control}".strip()
    return Claim(claim.claim, claim.paper, *sequenced, control, verdict)


def enrichment_claims(tables: AtlasTables) -> Iterator[Claim]:
    rises = "Fig. 1B: Enrichment of developmental terms rises (z-score per time point{})"
    leads = "Fig. 1B: Housekeeping terms stay below developmental ones (gap in z-score{})"
    papers = {rises: "NES rises steadily, to a peak near 2 dpf", leads: "stable and low"}
    if "enrichment" not in tables or tables["enrichment"].empty:
        why = "Not tested: it needs `gene_sets` with terms in `enrichment.categories`."
        yield from (Claim(text.format(""), paper, control=why) for text, paper in papers.items())
        return
    libraries = tables["enrichment"].groupby("library", sort=False)
    for library, rows in libraries:
        nes = rows.pivot(index="time_order", columns="category", values="mean_nes")
        nes = nes.reindex(columns=["developmental", "housekeeping"])
        slope = slopes(nes.index.to_numpy(float), nes["developmental"].to_numpy(float)[None])[0]
        gaps = (nes["developmental"] - nes["housekeeping"]).dropna()
        for text, statistic, value in (
            (rises, "slope of developmental terms", slope),
            (leads, "lead of developmental terms", gaps.median() if len(gaps) else np.nan),
        ):
            title = text.format(f", {library}" * (len(libraries) > 1))
            claim = Claim(title, papers[text], control=f"In NES: {value:.3g}.")
            if text == leads and nes["housekeeping"].isna().all():
                yield claim._replace(control=NO_HOUSEKEEPING)
            else:
                yield at_both_depths(tables, statistic, library, claim, agrees=value > 0)


def domain_claim(tables: AtlasTables, domain: str, name: str) -> Claim:
    sign, r_squared = DOMAINS[domain]
    way = "rises" if sign > 0 else "falls"
    text = f"Fig. 2: Gene similarity {way} in the {domain.replace('_', ' ')} (slope per time point)"
    claim = Claim(text, f"{way}, R² = {r_squared:.3f}")
    if "domains" not in tables:
        return claim._replace(control="Not tested: the config names no `columns.domain`.")
    fits = tables["domains"][tables["domains"]["domain"] == name]
    if fits.empty:
        return claim._replace(
            control=f"Not tested: no domain is named {name!r}. Set `claims.domains.{domain}`."
        )
    fit = fits.iloc[0]
    claim = claim._replace(
        control=f"R² = {fit['r_squared']:.3f}; Figure 2 finds: {fit['verdict']}."
    )
    agrees = fit["verdict"] == ("rising" if sign > 0 else "falling")
    return at_both_depths(tables, "slope of domain", name, claim, sign=sign, agrees=agrees)


def timing_claim(tables: AtlasTables) -> Claim:
    claim = Claim(
        "Fig. 3: Cell types of low similarity come later (chance that a low one is the later)",
        "Mann-Whitney P = 0.00676",
    )
    if "timing" not in tables:
        return claim._replace(control="Not tested: the config names no `columns.cell_type`.")
    tests = tables["timing"].set_index("unit")
    if math.isnan(paper_p := tests.loc["type and time point", "p"]):
        return claim._replace(control="Not tested: too few cell types pass the filters.")
    repeated, once = (tests.loc[unit, "verdict"] for unit in ("type and time point", "type"))
    control = f"Mann-Whitney P = {paper_p:.3g}: {repeated}. Counting each type once: {once}."
    claim = claim._replace(control=control)
    statistic, agrees = "chance that low similarity is later", paper_p < SIGNIFICANCE
    return at_both_depths(tables, statistic, "", claim, threshold=0.5, agrees=agrees)


def similarity_claims(tables: AtlasTables, *, domains: Mapping[str, str]) -> Iterator[Claim]:
    yield from enrichment_claims(tables)
    text = "Fig. 1C: Cell similarity falls over time (slope per time point)"
    claim = Claim(text, "a small, consistent fall")
    yield at_both_depths(tables, "slope of cell similarity", "", claim, sign=-1)
    yield from (domain_claim(tables, domain, domains[domain]) for domain in DOMAINS)
    yield timing_claim(tables)
