"""The claims of Figures 5 and S5: what masking genes does at each stage."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.atlas.estimates import Estimate, contrast_of_means, least
from embryome.atlas.networks.hourglass import dip_contrasts, later_contrasts
from embryome.claims.atlas_rows import NO_WAIST, AtlasTables, above, shown, within
from embryome.claims.verdicts import Claim
from embryome.replicates import has_embryos

UNIT = "as a share of the mean impact"
EXCESS = Claim(
    f"Fig. 5: Hub neighbourhoods disrupt more than degree-matched genes (least excess, {UNIT})",
    "consistently stronger, for m = 10 and 16",
)
REDUCED = Claim(
    f"Fig. 5: That excess is lower after the focus stage (least fall, {UNIT})",
    "notably reduced after the phylotypic stage",
)
SIMILAR = Claim(
    f"Fig. 5: That excess is similar up to the focus stage (largest change, {UNIT})",
    "similar before and at the phylotypic stage",
)
NO_PEAK = {
    scheme: Claim(
        f"Fig. S5: Masking {what} has no peak at the focus stage (highest peak, {UNIT})",
        "no clear peak at the phylotypic stage",
    )
    for scheme, what in {
        "random": "random genes",
        "transcription_factor": "enriched transcription factors",
        "multi_hit": "several enriched genes",
    }.items()
}


def by_size(
    embryos: pd.DataFrame, scheme: str, measure: str, contrasts: Ints
) -> list[list[Estimate]]:
    """For each number of masked genes, each contrast as a share of that number's mean impact."""
    found = []
    for _, rows in embryos[embryos["scheme"] == scheme].groupby("size"):
        table = rows.pivot(index="embryo", columns="stage_order", values=measure)
        values = table.reindex(columns=range(contrasts.shape[1])).to_numpy(float)
        shares = values / (rows["impact"].mean() or math.nan)
        found.append([contrast_of_means(shares, signs) for signs in contrasts])
    return found


def row(tables: AtlasTables, claim: Claim, observed: Estimate, control: str, verdict: str) -> Claim:
    if math.isnan(observed.value):
        return claim._replace(control="Not tested: in some stage, no cell has such a trial.")
    if math.isnan(observed.low) and has_embryos(tables["perturbation"]):
        control = f"No interval: in some stage, too few embryos have such a trial. {control}"
    return Claim(claim.claim, claim.paper, *observed, control, verdict)


def hub_claims(tables: AtlasTables, *, n_stages: int, focus: int, margin: float) -> Iterator[Claim]:
    def against_both(contrasts: Ints) -> Iterator[list[Estimate]]:
        for name in ("perturbation", "by_rank"):
            yield [e for size in by_size(tables[name], "hub", "excess", contrasts) for e in size]

    stages = np.eye(n_stages, dtype=np.int64)
    for claim, contrasts in {
        EXCESS: stages,
        REDUCED: later_contrasts(n_stages=n_stages, focus=focus),
    }.items():
        degree, rank = map(least, against_both(contrasts))
        yield row(
            tables,
            claim,
            degree,
            f"Against rank-matched genes: {shown(rank)}.",
            above(0, degree, rank),
        )

    changes = [each or [Estimate()] for each in against_both(stages[[focus]] - stages[focus - 1])]
    degree, rank = (each[np.argmax([abs(e.value) for e in each])] for each in changes)
    control = f"Against rank-matched genes: {shown(rank)}. Similar means within {margin:g}."
    yield row(tables, SIMILAR, degree, control, within(margin, *changes[0], *changes[1]))


def no_peak_claim(tables: AtlasTables, scheme: str, peaks: Ints, *, margin: float) -> Claim:
    def lowest_dip(name: str, measure: str) -> Estimate:
        return least(
            least(size).negated() for size in by_size(tables[name], scheme, measure, peaks)
        )

    dips, control = [lowest_dip("perturbation", "impact")], f"A clear peak is one above {margin:g}."
    if scheme != "random":
        dips.append(lowest_dip("by_rank", "excess"))
        control = f"In the excess over rank-matched genes: {shown(dips[1].negated())}. {control}"
    return row(tables, NO_PEAK[scheme], dips[0].negated(), control, above(-margin, *dips))


def perturbation_claims(tables: AtlasTables, *, focus: int, margin: float) -> Iterator[Claim]:
    if "perturbation" not in tables:
        for claim in (EXCESS, REDUCED, SIMILAR, *NO_PEAK.values()):
            yield claim._replace(control=NO_WAIST)
        return
    n_stages = len(tables["design"])
    yield from hub_claims(tables, n_stages=n_stages, focus=focus, margin=margin)
    peaks = -dip_contrasts(n_stages=n_stages, focus=focus)
    for scheme, claim in NO_PEAK.items():
        if scheme == "transcription_factor" and scheme not in {*tables["perturbation"]["scheme"]}:
            why = "Not tested: it needs `transcription_factors` that the focus stage is rich in."
            yield claim._replace(control=why)
        else:
            yield no_peak_claim(tables, scheme, peaks, margin=margin)
