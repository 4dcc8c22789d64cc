"""Repeats the sparse search with embryos left out, for its intervals and its held-out eta."""

import math
from collections.abc import Sequence

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.lineage.modes import model_features
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.variation.effect_sizes import Estimate
from embryome.lineage.variation.jackknife import interval, some_expression
from embryome.maxent.model import Model
from embryome.maxent.modes import collective_modes
from embryome.maxent.resampling import NoisyCells, covariance_draw
from embryome.maxent.search import rank_groups
from embryome.maxent.selection import Explanation, grow
from embryome.maxent.terms import candidate_terms
from embryome.maxent.twins import find_twins
from embryome.steps.job import Job
from embryome.steps.lineage.collective_modes import profiles
from embryome.steps.lineage.estimate_files import HELD_OUT, estimates_table, stage_folds
from embryome.steps.lineage.model_file import read_model
from embryome.steps.lineage.variation_files import (
    read_caveat,
    read_expression,
    read_layout,
    write_tables,
)
from embryome.tables import read_table

TOLERANCE = 1e-3  # looser than the main fit's, whose last digits take most of its time
Search = tuple[list[Explanation], list[Ints]]  # the growing models, and the last one's terms


def search(
    job: Job, model: Model, part: NoisyCells, target: Floats, rng: np.random.Generator
) -> Search:
    """The terms are chosen again too, since their choice is where a sparse model overfits."""
    settings, penalties = job.settings["sparse"], read_table(job.input["penalties"]).penalty
    streams = rng.spawn(job.settings["held_out"]["draws"])
    draws = np.array([covariance_draw(part, rng=stream) for stream in streams])
    twins = find_twins(model, target, cosine=settings["twin_cosine"])
    order = rank_groups(model, draws, penalties.to_numpy(), twins).order
    ties = twins.ties()[order[: settings["largest_model"]]]
    models = grow(model, target, ties, enough=settings["eta"], tolerance=TOLERANCE)
    return models, [twins.members(group) for group in order[: len(models) - 1]]


def terms_needed(sizes: Sequence[int], etas: Sequence[float], enough: float) -> Estimate:
    """All embryos come first. A search that fell short shows only that it takes more terms."""
    short = ~(np.array(etas) > enough)
    least = np.add(sizes, short)
    low, high = interval(least[0], least[1:], least=0)
    return Estimate(
        math.nan if short[0] else least[0],
        np.floor(low),
        math.inf if short.any() else np.ceil(high),
    )


def feature_estimates(
    job: Job, named: NamedLayout, searches: Sequence[Search], rng: np.random.Generator
) -> dict[tuple[str, str], Estimate]:
    layout, cells, count = named.layout, named.whole_embryo(), job.settings["modes"]["count"]
    axes = profiles(cells, read_table(job.input["positions"]), sides=job.settings["sides"])
    kinds = model_features.contact_kinds(
        layout, candidate_terms(layout), axes.get("animal-vegetal")
    )

    def features(model: Model, parameters: Floats, members: list[Ints]) -> model_features.Features:
        modes = model_features.mode_features(collective_modes(model, parameters), axes, count=count)
        return modes | model_features.contact_features(members, kinds)

    fitted = read_model(job.input["model"], layout)
    observed = features(fitted.model, fitted.parameters, fitted.members)
    independent = features(fitted.model, fitted.independent, [])
    folds = [features(m[-1].model, m[-1].fit.parameters, members) for m, members in searches]
    overlap = model_features.chance_overlap(len(cells), layout.n_pcs, rng=rng)
    tied, estimates = collective_modes(fitted.model, fitted.parameters).tied, {}
    for (measure, subject), value in observed.items():
        values = np.array([fold[measure, subject] for fold in folds])
        if measure == "contacts":
            low, high = interval(value, values, least=0)
            chance = observed[measure, "any"] * kinds[subject].sum() / max(kinds["any"].sum(), 1)
            estimates[measure, subject] = Estimate(value, np.floor(low), np.ceil(high), chance)
        elif measure == "mode share" or not tied[int(subject.split()[0]) - 1]:
            chance = independent[measure, subject] if measure == "mode share" else overlap
            ends = interval(value, values, least=0, most=1)
            estimates[measure, subject] = Estimate(value, *ends, chance)
    return estimates


def run(job: Job) -> None:
    named, expression = read_layout(job), read_expression(job.input["zygotic"]).expression
    (folds, validation), rng = stage_folds(job, expression), job.rng()
    model = Model.with_terms(named.layout, candidate_terms(named.layout))
    searches = [
        search(job, model, some_expression(expression, kept), target, rng)
        for kept, target in zip(folds, validation.targets, strict=True)
    ]

    growth = read_table(job.input["growth"]).assign(model="sparse", caveat=read_caveat(job))
    growth[HELD_OUT] = [
        validation.etas([models[: size + 1][-1].covariances for models, _ in searches])
        for size in growth.terms
    ]
    enough, chosen = job.settings["sparse"]["eta"], [models[-1] for models, _ in searches]
    sizes = [growth.terms.iloc[-1], *(fit.model.n_terms for fit in chosen)]
    needed = terms_needed(sizes, [growth.eta.iloc[-1], *(fit.eta for fit in chosen)], enough)
    estimates = {("terms", f"eta {enough:g}"): needed}
    estimates |= feature_estimates(job, named, searches, rng)
    columns = ["model", "terms", "eta", "eta_between", *HELD_OUT, "caveat"]
    write_tables(job, held_out=growth[columns], estimates=estimates_table(estimates))
