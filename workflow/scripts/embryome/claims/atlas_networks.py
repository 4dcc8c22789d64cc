"""The claims of Figure 4, the hourglass, and whether the networks find known edges."""

import math
from collections.abc import Iterator

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import MIN_EMBRYOS, Estimate
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.hourglass import Draws, uncontrolled, waist_contrasts
from embryome.claims.atlas_rows import NO_WAIST, AtlasTables, above, shown, within
from embryome.claims.verdicts import SUPPORTED, UNDERPOWERED, Claim, weakest

SIGNIFICANCE = 0.05
ATTENTION = "attention"
NO_DENSITY = (
    "Not tested: this method scores every pair of genes, so only `network.method: attention` has a "
    "density before pruning."
)
WAISTS = {
    "cross_module_weight": Claim(
        "Fig. 4A: Cross-module weight is lowest at the focus stage (gap to the next lowest)",
        "a minimum at the phylotypic stage",
    ),
    "clustering": Claim(
        "Fig. 4B: Clustering is lowest at the focus stage (gap to the next lowest)",
        "a minimum at the phylotypic stage",
    ),
    "alpha": Claim(
        "Fig. 4B: The power-law exponent peaks at the focus stage (gap to the next highest)",
        "a modest peak at the phylotypic stage",
    ),
    "modularity": Claim(
        "Fig. 4A: Modularity is lower after the focus stage (least fall)", "falls at later stages"
    ),
}
COMPARABLE = Claim(
    "Fig. 4A: Modularity is comparable up to the focus stage (change from the stage before)",
    "comparable between early and phylotypic stages",
)
GROWTH = {
    "stage_genes": Claim(
        "Fig. S4: Networks grow from stage to stage (least rise in genes)", "rises monotonically"
    ),
    "density_before_pruning": Claim(
        "Fig. S4: Networks get denser from stage to stage (least rise before pruning)",
        "rises monotonically",
    ),
}
KNOWN_EDGES = Claim(
    "Model: The networks hold more known edges than co-expression (least lead in precision)",
    "attention is read as a regulatory network; not measured",
)


def from_draws(claim: Claim, draws: Draws, estimate: Estimate, control: str, verdict: str) -> Claim:
    if 0 < draws.embryos.min() < MIN_EMBRYOS:
        control = (
            f"No interval: a stage has only {draws.embryos.min()} embryo(s) with enough cells, "
            f"and it takes {MIN_EMBRYOS}. {control}"
        )
    elif math.isnan(estimate.value):
        control = f"No value: too many of the drawn networks lack this measure. {control}"
    return Claim(claim.claim, claim.paper, *estimate, control, verdict)


def waist_claim(draws: Draws, measure: str, whole: Floats, *, focus: int) -> Claim:
    """`whole` is each stage's value from all of its cells."""
    contrasts = waist_contrasts(measure, n_stages=len(whole), focus=focus)
    found = {name: draws.summary(name, measure, contrasts) for name in draws.controls}
    waist, seeds = found[names.BALANCED], [name for name in found if name.startswith(names.SEED)]
    p = draws.permutation_p(waist.value, measure, contrasts)
    # Rewiring keeps every degree, and so the exponent.
    artefacts = [names.RANK_PROXIMITY, names.SHUFFLED] + [names.REWIRED] * (measure != "alpha")
    as_deep = [name for name in found if name in artefacts and found[name].value >= waist.value > 0]
    passes = p <= SIGNIFICANCE and not as_deep
    verdicts = [
        above(0, waist, *map(found.__getitem__, seeds)),
        SUPPORTED if passes else UNDERPOWERED,
    ]

    others = [name for name in found if name not in (names.BALANCED, names.PERMUTED)]
    control = [
        beside_the_paper((contrasts @ whole).min()),
        f"Stage labels permuted: P = {p:.2g}." * math.isfinite(p),
        f"No deeper than with {' or '.join(as_deep)}." * bool(as_deep),
        "; ".join(f"{name} {shown_value(found[name].value)}" for name in others).capitalize() + ".",
    ]
    return from_draws(
        WAISTS[measure], draws, waist, " ".join(filter(None, control)), weakest(verdicts)
    )


def shown_value(value: float) -> str:
    return "no value" if math.isnan(value) else f"{value:.3g}"


def beside_the_paper(value: float) -> str:
    return f"Observed at equal cells and depth; from all cells, {shown_value(value)}."


def comparable_claim(draws: Draws, whole: Floats, step: Ints, *, margin: float) -> Claim:
    values = draws.values(names.BALANCED, "modularity")
    change = draws.least_of(values, step[None])
    limit = margin * draws.least_of(values, np.abs(step)[None]).value / 2
    control = (
        f"{beside_the_paper(float(step @ whole))} Comparable means within {shown_value(limit)}."
    )
    return from_draws(COMPARABLE, draws, change, control, within(limit, change))


def growth_claim(draws: Draws, measure: str, whole: Floats, steps: Ints) -> Claim:
    rise = draws.summary(names.BALANCED, measure, steps)
    control = (
        f"{beside_the_paper((steps @ whole).min())} "
        f"Equal cells alone: {shown(draws.summary(names.EQUAL_CELLS, measure, steps))}."
    )
    return from_draws(GROWTH[measure], draws, rise, control, above(0, rise))


def known_edges_claim(draws: Draws, tables: AtlasTables, method: str) -> Claim:
    if "known_edges" not in tables:
        return KNOWN_EDGES._replace(control="Not tested: the config names no `known_network`.")
    if names.COEXPRESSION not in draws.controls:
        return KNOWN_EDGES._replace(control="Not tested: `network.method` is co-expression itself.")
    leads = draws.values(names.BALANCED, "precision") - draws.values(
        names.COEXPRESSION, "precision"
    )
    lead = draws.least_of(leads, np.eye(len(draws.embryos), dtype=np.int64))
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
    control = ", ".join(f"{name} {shown_value(value)}" for name, value in listed.items())
    control = (
        f"Share of edges that are known, at equal cells and depth: {control}. "
        f"From all cells: {shown_value(tables['known_edges']['precision'].mean())}."
    )
    return from_draws(KNOWN_EDGES, draws, lead, control, above(0, lead))


def network_claims(tables: AtlasTables, *, focus: int, margin: float) -> Iterator[Claim]:
    if "networks" not in tables:
        for claim in (*WAISTS.values(), COMPARABLE, *GROWTH.values(), KNOWN_EDGES):
            yield claim._replace(control=NO_WAIST)
        return
    draws, topology = Draws.from_tables(tables["networks"], tables["design"]), tables["topology"]
    stages = np.eye(len(topology), dtype=np.int64)
    steps = stages[1:] - stages[:-1]
    for measure in WAISTS:
        yield waist_claim(draws, measure, uncontrolled(topology, measure), focus=focus)
    yield comparable_claim(
        draws, uncontrolled(topology, "modularity"), steps[focus - 1], margin=margin
    )
    method = topology["method"].iloc[0] if "method" in topology else ATTENTION
    for measure, claim in GROWTH.items():
        if measure == "density_before_pruning" and method != ATTENTION:
            yield claim._replace(control=NO_DENSITY)
        else:
            yield growth_claim(draws, measure, uncontrolled(topology, measure), steps)
    yield known_edges_claim(draws, tables, method)
