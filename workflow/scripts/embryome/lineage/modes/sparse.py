"""The fewest interactions that explain a stage's covariances."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from embryome.arrays import Floats, Ints
from embryome.lineage.modes.draws import fit_draws, search_penalties
from embryome.lineage.modes.placement import NamedLayout
from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.ranking import Ranking
from embryome.maxent.search import PenalisedFits, smallest_model
from embryome.maxent.selection import Explanation
from embryome.maxent.terms import Layout, Term, candidate_terms, name_terms
from embryome.maxent.twins import Twins

CHOICE = ("twin_cosine", "eta", "largest_model")  # the settings that choose among the fits
TOLERANCE = 1e-4  # of the loss. Further steps only bring J nearer to singular.


@dataclass(frozen=True)
class SparseModel:
    layout: Layout
    ties: Floats  # interactions x candidate terms, best first
    parameters: Floats
    term_ranks: Ints  # the rank of each candidate term's group
    groups_kept: int  # the groups ranked after these were zero in every fit

    @cached_property
    def model(self) -> Model:
        return Model.with_candidates(self.layout).tied(csr_array(self.ties))

    @property
    def members(self) -> list[Ints]:
        """The candidate terms behind each interaction."""
        return [np.flatnonzero(row) for row in self.ties]


def ranking_table(
    ranking: Ranking, twins: Twins, terms: list[Term], named: NamedLayout, chosen: Explanation
) -> pd.DataFrame:
    def name(members: list[Term]) -> str:
        return name_terms(members, named.cell_names, named.layout.types)

    groups = [[terms[term] for term in twins.members(group)] for group in range(twins.n_groups)]
    values = np.full(len(groups), np.nan)
    values[ranking.order[: chosen.model.n_terms]] = chosen.fit.parameters[chosen.model.n_within :]
    table = {
        "rank": ranking.ranks,
        "term": [name(group) for group in groups],
        "family": [" or ".join(dict.fromkeys(term.family for term in group)) for group in groups],
        "steadiness": ranking.steadiness,
        "kept": ranking.kept,
        "in_model": np.isfinite(values),
        "coupling": values,
        "twins": ["; ".join(name([term]) for term in group) * (len(group) > 1) for group in groups],
    }
    return pd.DataFrame(table).sort_values("rank", kind="stable")


def statement(chosen: Explanation, enough: float) -> str:
    count, reached = chosen.model.n_terms, f"η = {chosen.eta:.3f}"
    terms = f"{count} term{'s' * (count != 1)}"
    if not chosen.eta > enough:
        return f"No model of up to {terms} reaches η > {enough:g}. The largest has {reached}."
    if not count:
        return f"No interaction is needed for η > {enough:g}: independent cells give {reached}."
    return f"The smallest model with η > {enough:g} has {terms} ({reached})."


def sparse_model(
    named: NamedLayout,
    draws: Floats,
    fits: PenalisedFits,
    *,
    sparse: Mapping[str, Any],
    caveat: str,
) -> tuple[SparseModel, dict[str, pd.DataFrame]]:
    """The model, with its candidates' `ranking`, its `edges`, its `growth` and a `summary`."""
    terms, model = candidate_terms(named.layout), Model.with_candidates(named.layout)
    found = smallest_model(
        model, average(draws), fits, **{key: sparse[key] for key in CHOICE}, tolerance=TOLERANCE
    )
    twins, ranking, chosen = found.twins, found.ranking, found.models[-1]
    fitted = SparseModel(
        named.layout,
        ties=twins.ties()[found.groups].toarray(),
        parameters=chosen.fit.parameters,
        term_ranks=ranking.ranks[twins.groups],
        groups_kept=len(ranking.order),
    )
    summary = {
        "candidates": len(terms),
        "groups": twins.n_groups,
        "fits": fits.converged.size,
        "fits_converged": int(fits.converged.sum()),
        "terms": chosen.model.n_terms,
        "eta": chosen.eta,
        "eta_between": chosen.eta_between,
        "eta_wanted": sparse["eta"],
        "reached": chosen.eta > sparse["eta"],
        "statement": statement(chosen, sparse["eta"]),
        "caveat": caveat,
    }
    growth = [(m.model.n_terms, m.eta, m.eta_between, m.fit.converged) for m in found.models]
    return fitted, {
        "ranking": ranking_table(ranking, twins, terms, named, chosen).assign(caveat=caveat),
        "growth": pd.DataFrame(growth, columns=["terms", "eta", "eta_between", "converged"]),
        "edges": named.edge_table([[terms[term] for term in own] for own in fitted.members]),
        "summary": pd.DataFrame([summary]),
    }


def sparse_search(
    named: NamedLayout, draws: Floats, *, sparse: Mapping[str, Any], caveat: str = ""
) -> tuple[SparseModel, dict[str, pd.DataFrame]]:
    """The whole search in one call. The workflow makes the same calls, with the fits in batches."""
    penalties = search_penalties(named.layout, draws, sparse=sparse)
    fits = fit_draws(Model.with_candidates(named.layout), draws, penalties)
    return sparse_model(named, draws, fits, sparse=sparse, caveat=caveat)
