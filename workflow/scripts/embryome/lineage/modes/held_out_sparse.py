"""Repeats the sparse search with embryos left out, for its intervals and its held-out eta."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.lineage.modes import model_features
from embryome.lineage.modes.held_out import HELD_OUT, SCORE_COLUMNS, CrossValidation
from embryome.lineage.modes.mode_tables import profiles
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.sparse import CHOICE, SparseModel
from embryome.lineage.variation.effect_sizes import EffectSize, estimates_table
from embryome.lineage.variation.jackknife import interval, some_expression
from embryome.maxent.model import Model
from embryome.maxent.modes import collective_modes
from embryome.maxent.resampling import NoisyCells, covariance_draw
from embryome.maxent.search import Growth, penalised_fits, smallest_model
from embryome.maxent.terms import candidate_terms
from embryome.streams import stream

TOLERANCE = 1e-3  # looser than the main fit's, whose last digits take most of its time


def terms_needed(sizes: Sequence[int], etas: Sequence[float], enough: float) -> EffectSize:
    """All embryos come first. A search that fell short shows only that it takes more terms."""
    short = ~(np.array(etas) > enough)
    least = np.add(sizes, short)
    low, high = interval(least[0], least[1:], least=0)
    return EffectSize(
        math.nan if short[0] else least[0],
        np.floor(low),
        math.inf if short.any() else np.ceil(high),
    )


def feature_estimates(
    fitted: SparseModel,
    searches: Sequence[Growth],
    axes: Mapping[str, Floats],
    *,
    count: int,
    rng: np.random.Generator,
) -> dict[tuple[str, str], EffectSize]:
    layout = fitted.layout
    kinds = model_features.contact_kinds(
        layout, candidate_terms(layout), axes.get("animal-vegetal")
    )

    def features(model: Model, parameters: Floats, members: list[Ints]) -> model_features.Features:
        modes = model_features.mode_features(collective_modes(model, parameters), axes, count=count)
        return modes | model_features.contact_features(members, kinds)

    observed = features(fitted.model, fitted.parameters, fitted.members)
    independent = features(fitted.model, fitted.without_interactions, [])
    folds = [
        features(s.models[-1].model, s.models[-1].fit.parameters, [*map(s.twins.members, s.groups)])
        for s in searches
    ]
    overlap = model_features.chance_overlap(layout.copies * layout.n_cells, layout.n_pcs, rng=rng)
    tied, estimates = collective_modes(fitted.model, fitted.parameters).tied, {}
    for (measure, subject), value in observed.items():
        values = np.array([fold[measure, subject] for fold in folds])
        if measure == "contacts":
            low, high = interval(value, values, least=0)
            chance = observed[measure, "any"] * kinds[subject].sum() / max(kinds["any"].sum(), 1)
            estimates[measure, subject] = EffectSize(value, np.floor(low), np.ceil(high), chance)
        elif measure == "mode share" or not tied[int(subject.split()[0]) - 1]:
            chance = independent[measure, subject] if measure == "mode share" else overlap
            ends = interval(value, values, least=0, most=1)
            estimates[measure, subject] = EffectSize(value, *ends, chance)
    return estimates


def held_out_sparse(
    fitted: SparseModel,
    named: NamedLayout,
    expression: NoisyCells,
    *,
    growth: pd.DataFrame,
    penalties: pd.DataFrame,
    positions: pd.DataFrame,
    stage: int,
    held_out: Mapping[str, Any],
    sparse: Mapping[str, Any],
    modes: Mapping[str, Any],
    sides: int,
    seed: int,
    caveat: str,
) -> dict[str, pd.DataFrame]:
    """The `held_out` eta of each size of model, and the `estimates` of the model's features.

    The terms are chosen again in each fold, since their choice is where a sparse model overfits.
    """
    validation = CrossValidation.of_stage(
        expression, stage=stage, folds=held_out["folds"], seed=seed
    )
    model, rng = (
        Model.with_candidates(named.layout),
        stream(seed, "lineage.held_out_sparse", stage=stage),
    )
    choice, searches = {key: sparse[key] for key in CHOICE}, []
    for kept, target in zip(validation.folds, validation.targets, strict=True):
        part = some_expression(expression, kept)
        draws = np.array([covariance_draw(part, rng=own) for own in rng.spawn(held_out["draws"])])
        fits = penalised_fits(model, draws, penalties.penalty.to_numpy())
        searches.append(smallest_model(model, target, fits, **choice, tolerance=TOLERANCE))

    growth = growth.assign(model="sparse", caveat=caveat)
    growth[HELD_OUT] = [
        validation.etas([search.models[: size + 1][-1].covariances for search in searches])
        for size in growth.terms
    ]
    enough, chosen = sparse["eta"], [search.models[-1] for search in searches]
    sizes = [growth.terms.iloc[-1], *(fit.model.n_terms for fit in chosen)]
    needed = terms_needed(sizes, [growth.eta.iloc[-1], *(fit.eta for fit in chosen)], enough)
    axes = profiles(named.whole_embryo(), positions, sides=sides)
    estimates = {("terms", f"eta {enough:g}"): needed}
    estimates |= feature_estimates(fitted, searches, axes, count=modes["count"], rng=rng)
    return {"held_out": growth[SCORE_COLUMNS], "estimates": estimates_table(estimates)}
