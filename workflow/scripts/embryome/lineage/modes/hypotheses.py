"""Fits the embryo-wide, sister and neighbour models, and the one with no interactions."""

import itertools
import warnings

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.held_out import HELD_OUT, SCORE_COLUMNS, CrossValidation, mean_gain
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.sparse import TOLERANCE
from embryome.lineage.variation.effect_sizes import EffectSize, estimates_table
from embryome.lineage.variation.jackknife import interval
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.arrangements import Embryos
from embryome.maxent.covariances import average, block_types
from embryome.maxent.family_fit import fit_family
from embryome.maxent.likelihood import fit_side_blind
from embryome.maxent.model import Model, join_halves
from embryome.maxent.selection import Explanation, explain
from embryome.maxent.terms import Layout, family_terms, general_families
from embryome.streams import stream

# As in the paper's Figure 5. More would make each cell's block too small to see.
MATRIX_PCS = 2


def covariance_table(draws: Floats, type_names: list[str]) -> pd.DataFrame:
    block, pc_a, pc_b = np.indices(draws.shape[1:]).reshape(3, -1)
    first, second = (np.array(type_names)[types[block]] for types in block_types(len(type_names)))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # blocks never seen
        low, high = np.nanquantile(draws.reshape(len(draws), -1), [0.25, 0.75], axis=0)
    return pd.DataFrame(
        {
            "kind": np.where(block < len(type_names), "within a cell", "between cells"),
            "type_a": first,
            "type_b": second,
            "pc_a": pc_a + 1,
            "pc_b": pc_b + 1,
            "measured": average(draws).ravel(),
            "low": low,
            "high": high,
        }
    )


def matrix_table(result: Explanation, named: NamedLayout) -> pd.DataFrame:
    """J and its inverse, on the first PCs."""
    parameters, n_pcs = result.fit.parameters, named.layout.n_pcs
    coupling = join_halves(result.model.halves(parameters))
    covariance = join_halves(result.model.inverses(parameters))
    shown = np.flatnonzero(np.arange(len(coupling)) % n_pcs < MATRIX_PCS)
    rows, columns = (index.ravel() for index in np.meshgrid(shown, shown, indexing="ij"))
    cells, table = named.whole_embryo(), {}
    for end, index in {"a": rows, "b": columns}.items():
        table[f"cell_{end}"] = cells.blastomere.to_numpy()[index // n_pcs]
        table[f"side_{end}"] = cells.side.to_numpy()[index // n_pcs]
        table[f"pc_{end}"] = index % n_pcs + 1
    values = {"coupling": coupling[rows, columns], "covariance": covariance[rows, columns]}
    return pd.DataFrame(table | values)


def hypothesis_models(layout: Layout) -> dict[str, Model]:
    """From the least spatial to the most."""
    terms = {name: family_terms(name, layout.n_pcs) for name in general_families(layout)}
    return {name: Model.with_terms(layout, terms.get(name, [])) for name in ("none", *terms)}


def fit_hypotheses(named: NamedLayout, draws: Floats, *, caveat: str) -> dict[str, pd.DataFrame]:
    """Their `scores`, measured and predicted `covariances`, and the last one's `matrices`."""
    target = average(draws)
    results = {
        name: explain(m, target, tolerance=TOLERANCE)
        for name, m in hypothesis_models(named.layout).items()
    }
    measured = covariance_table(draws, list(named.type_names))
    compared = [
        measured.assign(hypothesis=name, predicted=result.covariances.ravel())
        for name, result in results.items()
    ]
    scores = pd.DataFrame(
        [
            (name, result.model.n_terms, result.eta, result.eta_between, result.fit.converged)
            for name, result in results.items()
        ],
        columns=["hypothesis", "terms", "eta", "eta_between", "converged"],
    )
    most_spatial = list(results)[-1]
    return {
        "scores": scores.assign(caveat=caveat),
        "covariances": pd.concat(compared).dropna(subset=["measured", "predicted"]),
        "matrices": matrix_table(results[most_spatial], named).assign(hypothesis=most_spatial),
    }


def held_out_likelihoods(
    layout: Layout, embryos: Embryos, validation: CrossValidation, *, rng: np.random.Generator
) -> dict[str, Floats]:
    """Each embryo's, under each hypothesis as fitted by likelihood to other embryos."""
    parts = validation.training(embryos)
    starts = [fit_side_blind(layout, part, [], rng=rng) for part in parts]
    fits = {"none": [start.model for start in starts]}
    for name in general_families(layout):
        fits[name] = [fit_family(*fold, name, rng=rng) for fold in zip(starts, parts, strict=True)]
    # Rounded, so that a family with no term gains exactly nothing.
    return {
        name: validation.log_likelihoods(embryos, own, rng=rng).round(6)
        for name, own in fits.items()
    }


def held_out_hypotheses(
    named: NamedLayout,
    zygotic: NamedExpression,
    scores: pd.DataFrame,
    *,
    stage: int,
    folds: int,
    seed: int,
) -> dict[str, pd.DataFrame]:
    """Fits each with embryos left out, for their `likelihoods`, `held_out` eta and `estimates`."""
    layout, rng = named.layout, stream(seed, "lineage.hypotheses", stage=stage)
    validation = CrossValidation.of_stage(zygotic.expression, stage=stage, folds=folds, seed=seed)
    scores, models = scores.rename(columns={"hypothesis": "model"}), hypothesis_models(layout)
    observed, etas, held_out = dict(zip(scores.model, scores.eta, strict=True)), {}, []
    for name in observed:
        fits = [explain(models[name], target, tolerance=TOLERANCE) for target in validation.targets]
        etas[name] = np.array([fit.eta for fit in fits])
        held_out.append(validation.etas([fit.covariances for fit in fits]))
    scores[HELD_OUT] = held_out

    estimates = {
        ("eta", name): EffectSize(eta, *interval(eta, etas[name], least=0, most=1))
        for name, eta in observed.items()
    }
    for other, name in itertools.combinations(observed, 2):
        gain, gains = observed[name] - observed[other], etas[name] - etas[other]
        ends = interval(gain, gains, least=-1, most=1)
        estimates["eta gain", f"{name} over {other}"] = EffectSize(gain, *ends)
    logs = held_out_likelihoods(layout, named.embryos(zygotic), validation, rng=rng)
    for name, other in itertools.permutations(observed, 2):
        estimates["held-out gain", f"{name} over {other}"] = mean_gain(logs[name] - logs[other])
    rows = [
        (name, *pair)
        for name, own in logs.items()
        for pair in zip(own, own - logs["none"], strict=True)
    ]
    return {
        "held_out": scores[SCORE_COLUMNS],
        "likelihoods": pd.DataFrame(rows, columns=["model", "log_likelihood", "gain"]),
        "estimates": estimates_table(estimates),
    }
