"""The claims of Figure 4, the hourglass, and whether the networks find known edges."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import least
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.hourglass import Draws, uncontrolled, waist_contrasts
from embryome.claims.atlas_rows import (
    NO_WAIST,
    AtlasTables,
    Basis,
    Condition,
    judged,
    shown,
    within,
)
from embryome.claims.verdicts import Claim, not_tested

SIGNIFICANCE = 0.05
ATTENTION = "attention"
NO_DENSITY = (
    "this method scores every pair of genes, so only `network.method: attention` has a density "
    "before pruning"
)


def claim_of(text: str, paper: str, value: str) -> Claim:
    return Claim(text, paper, control=f"The value is {value}, at equal cells and depth.")


WAISTS = {
    "modularity": claim_of(
        "Fig. 4A: Modularity is lower after the focus stage than at any stage up to it.",
        "falls at later stages",
        "the least fall",
    ),
    "cross_module_weight": claim_of(
        "Fig. 4B: Cross-module weight is lowest at the focus stage.",
        "a minimum at the phylotypic stage",
        "the gap to the next lowest stage",
    ),
    "clustering": claim_of(
        "Fig. 4C: Clustering is lowest at the focus stage.",
        "a minimum at the phylotypic stage",
        "the gap to the next lowest stage",
    ),
    "alpha": claim_of(
        "Fig. 4D: The power-law exponent peaks at the focus stage.",
        "a modest peak at the phylotypic stage",
        "the gap to the next highest stage",
    ),
}
COMPARABLE = claim_of(
    "Fig. 4A: Modularity is comparable up to the focus stage.",
    "comparable between early and phylotypic stages",
    "the change from the stage before",
)
GROWTH = {
    "stage_genes": claim_of(
        "Fig. 4E: Networks grow from stage to stage.",
        "rises monotonically",
        "the least rise in genes",
    ),
    "density_before_pruning": claim_of(
        "Fig. 4G: Networks get denser from stage to stage.",
        "rises monotonically",
        "the least rise before pruning",
    ),
}
KNOWN_EDGES = claim_of(
    "Networks: They hold more known edges than co-expression does.",
    "attention is read as a regulatory network; not measured",
    "the least lead over stages in the share of edges that are known",
)


def shown_value(value: float) -> str:
    return "no value" if math.isnan(value) else f"{value:.3g}"


def from_all_cells(value: float) -> str:
    return f"From all cells, as in the paper: {shown_value(value)}."


def conditions_on(draws: Draws, values: Sequence[Floats], contrasts: Ints) -> list[Condition]:
    """`values` are each model's draws x stages."""
    return [
        Condition([draws.least_of(each, signs[None]) for each in values]) for signs in contrasts
    ]


def from_draws(
    claim: Claim,
    draws: Draws,
    conditions: list[Condition],
    control: str,
    *,
    margin: float | None = None,
    obstacle: str = "",
) -> Claim:
    """Every condition is above zero, or the only one is within the margin of it."""
    observed = least(each.estimate for each in conditions)
    if math.isnan(observed.value):
        return not_tested(claim, "too many of the drawn networks are too small for this measure")
    if margin is not None:
        conditions = within(margin, conditions[0].estimates)
    models = len(draws.models) * (len(draws.models) > 1 or names.UNTRAINED in draws.controls)
    basis = Basis(draws.cells, draws.replicates, models, int(draws.embryos.min()))
    size = f"Each network has {draws.cells_drawn:,} cells."
    return judged(claim, observed, f"{control} {size}", conditions, basis, obstacle=obstacle)


def waist_claim(draws: Draws, measure: str, whole: Floats, *, focus: int) -> Claim:
    """`whole` is each stage's value from all of its cells."""
    contrasts = waist_contrasts(measure, n_stages=len(whole), focus=focus)
    gaps = {name: draws.summary(name, measure, contrasts).value for name in draws.controls}
    waist = gaps.pop(names.BALANCED)
    gaps.pop(names.PERMUTED, None)
    p = draws.permutation_p(waist, measure, contrasts)
    # Rewiring keeps every degree, and so the exponent.
    artefacts = [names.RANK_PROXIMITY, names.SHUFFLED] + [names.REWIRED] * (measure != "alpha")
    as_deep = [name for name in artefacts if gaps.get(name, 0) >= waist > 0]
    as_deep += [names.PERMUTED] * bool(p > SIGNIFICANCE and waist > 0)
    control = [
        from_all_cells((contrasts @ whole).min()),
        f"Stage labels permuted: P = {p:.2g}." * math.isfinite(p),
        "; ".join(f"{name} {shown_value(gap)}" for name, gap in gaps.items()).capitalize() + ".",
    ]
    return from_draws(
        WAISTS[measure],
        draws,
        conditions_on(draws, draws.by_model(measure), contrasts),
        " ".join(filter(None, control)),
        obstacle=f"A gap wider than under the control: {', '.join(as_deep)}." * bool(as_deep),
    )


def comparable_claim(draws: Draws, whole: Floats, step: Ints, *, margin: float) -> Claim:
    values = draws.by_model("modularity")
    limit = margin * draws.least_of(values[0], np.abs(step)[None]).value / 2
    control = f"{from_all_cells(float(step @ whole))} Comparable means within {shown_value(limit)}."
    change = conditions_on(draws, values, step[None])
    return from_draws(COMPARABLE, draws, change, control, margin=limit)


def growth_claim(draws: Draws, measure: str, whole: Floats, steps: Ints) -> Claim:
    control = (
        f"{from_all_cells((steps @ whole).min())} "
        f"Equal cells alone: {shown(draws.summary(names.EQUAL_CELLS, measure, steps))}."
    )
    rises = conditions_on(draws, draws.by_model(measure), steps)
    return from_draws(GROWTH[measure], draws, rises, control)


def known_edges_claim(draws: Draws, scores: pd.DataFrame | None, method: str) -> Claim:
    if scores is None:
        return not_tested(KNOWN_EDGES, "the config names no `known_network`")
    if names.COEXPRESSION not in draws.controls:
        return not_tested(KNOWN_EDGES, "`network.method` is co-expression itself")
    rival = draws.values(names.COEXPRESSION, "precision")
    leads = [values - rival for values in draws.by_model("precision")]
    means = draws.table.groupby("control")[["precision", "chance"]].mean()
    rivals = (
        names.COEXPRESSION,
        names.UNTRAINED,
        names.RANK_PROXIMITY,
        names.SHUFFLED,
        names.REWIRED,
    )
    listed = {method: means.loc[names.BALANCED, "precision"]}
    listed |= {name: means.loc[name, "precision"] for name in rivals if name in means.index}
    listed["chance"] = means.loc[names.BALANCED, "chance"]
    shares = ", ".join(f"{name} {shown_value(value)}" for name, value in listed.items())
    control = f"The shares: {shares}. From all cells: {shown_value(scores['precision'].mean())}."
    each_stage = np.eye(len(draws.embryos), dtype=np.int64)
    return from_draws(KNOWN_EDGES, draws, conditions_on(draws, leads, each_stage), control)


def network_claims(tables: AtlasTables, *, focus: int, margin: float) -> Iterator[Claim]:
    if "networks" not in tables:
        for claim in (COMPARABLE, *WAISTS.values(), *GROWTH.values(), KNOWN_EDGES):
            yield not_tested(claim, NO_WAIST)
        return
    draws, topology = Draws.from_tables(tables["networks"], tables["design"]), tables["topology"]
    stages = np.eye(len(topology), dtype=np.int64)
    steps = stages[1:] - stages[:-1]
    yield comparable_claim(
        draws, uncontrolled(topology, "modularity"), steps[focus - 1], margin=margin
    )
    for measure in WAISTS:
        yield waist_claim(draws, measure, uncontrolled(topology, measure), focus=focus)
    method = topology["method"].iloc[0] if "method" in topology else ATTENTION
    for measure, claim in GROWTH.items():
        if measure == "density_before_pruning" and method != ATTENTION:
            yield not_tested(claim, NO_DENSITY)
        else:
            yield growth_claim(draws, measure, uncontrolled(topology, measure), steps)
    yield known_edges_claim(draws, tables.get("known_edges"), method)
