"""Repeats the sparse search with embryos left out, for its intervals and its held-out eta."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.draws import fit_draws
from embryome.lineage.modes.held_out import HELD_OUT, SCORE_COLUMNS, CrossValidation
from embryome.lineage.modes.model_features import contact_features, contact_kinds
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.sparse import CHOICE, SparseModel
from embryome.lineage.variation.effect_sizes import EffectSize, estimates_table
from embryome.lineage.variation.jackknife import interval
from embryome.maxent.model import Model
from embryome.maxent.resampling import NoisyCells, centred_draws
from embryome.maxent.search import Growth, smallest_model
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


def contact_estimates(
    fitted: SparseModel, searches: Sequence[Growth], heights: Floats | None
) -> dict[tuple[str, str], EffectSize]:
    kinds = contact_kinds(fitted.layout, candidate_terms(fitted.layout), heights)
    observed, estimates = contact_features(fitted.members, kinds), {}
    folds = [contact_features([*map(s.twins.members, s.groups)], kinds) for s in searches]
    for (measure, kind), value in observed.items():
        low, high = interval(value, np.array([fold[measure, kind] for fold in folds]), least=0)
        chance = observed[measure, "any"] * kinds[kind].sum() / max(kinds["any"].sum(), 1)
        estimates[measure, kind] = EffectSize(value, np.floor(low), np.ceil(high), chance)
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
    for part in validation.parts:
        draws = centred_draws(part, held_out["draws"], rng=rng)
        fits = fit_draws(model, draws, penalties.penalty.to_numpy())
        searches.append(
            smallest_model(model, part.covariances, fits, **choice, tolerance=TOLERANCE)
        )

    growth = growth.assign(model="sparse", caveat=caveat)
    growth[HELD_OUT] = [
        validation.etas([search.models[: size + 1][-1].covariances for search in searches])
        for size in growth.terms
    ]
    enough, chosen = sparse["eta"], [search.models[-1] for search in searches]
    sizes = [growth.terms.iloc[-1], *(fit.model.n_terms for fit in chosen)]
    needed = terms_needed(sizes, [growth.eta.iloc[-1], *(fit.eta for fit in chosen)], enough)
    axes = named.profiles(positions, sides=sides)
    estimates = {("terms", f"eta {enough:g}"): needed}
    estimates |= contact_estimates(fitted, searches, axes.get("animal-vegetal"))
    return {"held_out": growth[SCORE_COLUMNS], "estimates": estimates_table(estimates)}
