"""Ranks the groups of terms, and fits the fewest top ones that explain the covariances."""

import numpy as np
import pandas as pd

from embryome.lineage.modes.placement import NamedLayout
from embryome.maxent.covariances import average
from embryome.maxent.model import Model
from embryome.maxent.ranking import Ranking, rank
from embryome.maxent.selection import Explanation, grow
from embryome.maxent.terms import Term, candidate_terms, name_terms
from embryome.maxent.twins import Twins, find_twins
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import read_caveat, read_layout, write_tables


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


def run(job: Job) -> None:
    named, settings = read_layout(job), job.settings["sparse"]
    terms, target = candidate_terms(named.layout), average(np.load(job.input["draws"]))
    model = Model.with_terms(named.layout, terms)
    batches = [dict(np.load(path)) for path in job.input.all("fits")]
    values, converged = (
        np.concatenate([b[key] for b in batches]) for key in ("values", "converged")
    )

    twins = find_twins(model, target, cosine=settings["twin_cosine"])
    ranking = rank(np.array([twins.totals(path) for path in values]))
    ties = twins.ties()[ranking.order[: settings["largest_model"]]]
    models = grow(model, target, ties, enough=settings["eta"])
    chosen, caveat = models[-1], read_caveat(job)

    np.savez_compressed(
        job.output["model"],
        ties=ties[: chosen.model.n_terms].toarray(),
        parameters=chosen.fit.parameters,
        independent=models[0].fit.parameters,
        term_ranks=ranking.ranks[twins.groups],
        groups_kept=len(ranking.order),
    )
    summary = {
        "candidates": len(terms),
        "groups": twins.n_groups,
        "fits": converged.size,
        "fits_converged": int(converged.sum()),
        "terms": chosen.model.n_terms,
        "eta": chosen.eta,
        "eta_between": chosen.eta_between,
        "eta_wanted": settings["eta"],
        "reached": chosen.eta > settings["eta"],
        "statement": statement(chosen, settings["eta"]),
        "caveat": caveat,
    }
    growth = [(m.model.n_terms, m.eta, m.eta_between, m.fit.converged) for m in models]
    write_tables(
        job,
        ranking=ranking_table(ranking, twins, terms, named, chosen).assign(caveat=caveat),
        growth=pd.DataFrame(growth, columns=["terms", "eta", "eta_between", "converged"]),
        summary=pd.DataFrame([summary]),
    )
    if not job.wildcards["origin"]:
        job.tell(f"Stage {job.wildcards['stage']}. {summary['statement']} {caveat}".strip())
