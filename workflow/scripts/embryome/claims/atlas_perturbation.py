"""The claims of Figures 5 and S5: what masking genes does at each stage.

`models` has the run's own tables, and then those of each further training seed.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.atlas.estimates import Estimate, contrast_of_means, least
from embryome.atlas.networks.hourglass import dip_contrasts, later_contrasts
from embryome.claims.atlas_rows import (
    NO_WAIST,
    AtlasTables,
    Basis,
    Condition,
    embryos_in,
    judged,
    shown,
    within,
)
from embryome.claims.verdicts import Claim, not_tested


def claim_of(text: str, paper: str, value: str) -> Claim:
    return Claim(text, paper, control=f"The value is {value}, as a share of the mean impact.")


EXCESS = claim_of(
    "Fig. 5A: Hub neighbourhoods disrupt more than degree-matched genes.",
    "consistently stronger, for m = 10 and 16",
    "the least excess",
)
REDUCED = claim_of(
    "Fig. 5A: The hubs' excess is lower after the focus stage than at any stage up to it.",
    "notably reduced after the phylotypic stage",
    "the least fall",
)
SIMILAR = claim_of(
    "Fig. 5A: The hubs' excess is similar up to the focus stage.",
    "similar before and at the phylotypic stage",
    "the largest change",
)
NO_PEAK = {
    scheme: claim_of(
        f"Fig. S5{panels}: Masking {what} has no peak at the focus stage.",
        "no clear peak at the phylotypic stage",
        "the highest peak",
    )
    for scheme, (panels, what) in {
        "random": ("A, B", "random genes"),
        "transcription_factor": ("C, D", "enriched transcription factors"),
        "multi_hit": ("E, F", "several enriched genes"),
    }.items()
}
CONTROLS = ("perturbation", "by_rank")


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


def as_conditions(by_model: list[list[Estimate]], threshold: float = 0) -> list[Condition]:
    """A scheme with no trial gives one condition with no value."""
    found = [Condition(estimates, threshold) for estimates in zip(*by_model, strict=True)]
    return found or [Condition([Estimate()], threshold)]


def least_of(conditions: list[Condition]) -> Estimate:
    return least(each.estimate for each in conditions)


def row(
    models: Sequence[AtlasTables],
    scheme: str,
    claim: Claim,
    observed: Estimate,
    control: str,
    conditions: list[Condition],
) -> Claim:
    if math.isnan(observed.value):
        return not_tested(claim, "in some stage, no cell has such a trial")
    table = models[0]["perturbation"]
    own = table[table["scheme"] == scheme]
    cells, embryos = own.groupby("size")["n_cells"].sum().max(), embryos_in(own)
    poorest = int(own.groupby(["size", "stage_order"]).size().min()) if embryos else None
    return judged(claim, observed, control, conditions, Basis(cells, embryos, len(models), poorest))


def hub_claims(
    models: Sequence[AtlasTables], *, n_stages: int, focus: int, margin: float
) -> Iterator[Claim]:
    def against_both(contrasts: Ints) -> Iterator[list[Condition]]:
        for name in CONTROLS:
            found = [by_size(tables[name], "hub", "excess", contrasts) for tables in models]
            yield as_conditions([[each for size in sizes for each in size] for sizes in found])

    stages = np.eye(n_stages, dtype=np.int64)
    for claim, contrasts in {
        EXCESS: stages,
        REDUCED: later_contrasts(n_stages=n_stages, focus=focus),
    }.items():
        degree, rank = against_both(contrasts)
        control = f"Against rank-matched genes: {shown(least_of(rank))}."
        yield row(models, "hub", claim, least_of(degree), control, degree + rank)

    degree, rank = against_both(stages[[focus]] - stages[focus - 1])
    largest, by_rank = (
        each[np.argmax([abs(change.estimate.value) for change in each])].estimate
        for each in (degree, rank)
    )
    control = f"Against rank-matched genes: {shown(by_rank)}. Similar means within {margin:g}."
    conditions = [side for each in degree + rank for side in within(margin, each.estimates)]
    yield row(models, "hub", SIMILAR, largest, control, conditions)


def no_peak_claim(
    models: Sequence[AtlasTables], scheme: str, peaks: Ints, *, margin: float
) -> Claim:
    def dips(name: str, measure: str) -> list[Condition]:
        found = [by_size(tables[name], scheme, measure, peaks) for tables in models]
        heights = as_conditions([[least(size) for size in each] for each in found], -margin)
        return [each.negated() for each in heights]

    conditions, control = dips("perturbation", "impact"), f"A clear peak is one above {margin:g}."
    observed = least_of(conditions).negated()
    if scheme != "random":
        conditions += (by_rank := dips("by_rank", "excess"))
        highest = shown(least_of(by_rank).negated())
        control = f"In the excess over rank-matched genes: {highest}. {control}"
    return row(models, scheme, NO_PEAK[scheme], observed, control, conditions)


def perturbation_claims(
    models: Sequence[AtlasTables], *, focus: int, margin: float
) -> Iterator[Claim]:
    tables = models[0]
    if "perturbation" not in tables:
        for claim in (EXCESS, REDUCED, SIMILAR, *NO_PEAK.values()):
            yield not_tested(claim, NO_WAIST)
        return
    n_stages = len(tables["design"])
    yield from hub_claims(models, n_stages=n_stages, focus=focus, margin=margin)
    peaks = -dip_contrasts(n_stages=n_stages, focus=focus)
    for scheme, claim in NO_PEAK.items():
        if scheme == "transcription_factor" and scheme not in {*tables["perturbation"]["scheme"]}:
            yield not_tested(
                claim, "it needs `transcription_factors` that the focus stage is rich in"
            )
        else:
            yield no_peak_claim(models, scheme, peaks, margin=margin)
