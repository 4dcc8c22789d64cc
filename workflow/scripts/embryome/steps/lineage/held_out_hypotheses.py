"""Fits each hypothesis again with embryos left out, for its interval and its held-out eta."""

import itertools

import numpy as np

from embryome.lineage.variation.effect_sizes import Estimate
from embryome.lineage.variation.jackknife import interval
from embryome.maxent.model import Model
from embryome.maxent.selection import explain
from embryome.maxent.terms import family_terms, general_families
from embryome.steps.job import Job
from embryome.steps.lineage.estimate_files import HELD_OUT, estimates_table, stage_folds
from embryome.steps.lineage.variation_files import read_expression, read_layout, write_tables
from embryome.tables import read_table


def run(job: Job) -> None:
    layout, expression = read_layout(job).layout, read_expression(job.input["zygotic"]).expression
    _, validation = stage_folds(job, expression)
    scores = read_table(job.input["scores"], text=["caveat"]).rename(
        columns={"hypothesis": "model"}
    )

    observed, etas, held_out = dict(zip(scores.model, scores.eta, strict=True)), {}, []
    for name in observed:
        terms = family_terms(name, layout.n_pcs) if name in general_families(layout) else []
        model = Model.with_terms(layout, terms)
        fits = [explain(model, target) for target in validation.targets]
        etas[name] = np.array([fit.eta for fit in fits])
        held_out.append(validation.etas([fit.covariances for fit in fits]))
    scores[HELD_OUT] = held_out

    estimates = {
        ("eta", name): Estimate(eta, *interval(eta, etas[name], least=0, most=1))
        for name, eta in observed.items()
    }
    for other, name in itertools.combinations(observed, 2):
        gain, gains = observed[name] - observed[other], etas[name] - etas[other]
        ends = interval(gain, gains, least=-1, most=1)
        estimates["eta gain", f"{name} over {other}"] = Estimate(gain, *ends)
    columns = ["model", "terms", "eta", "eta_between", *HELD_OUT, "caveat"]
    write_tables(job, held_out=scores[columns], estimates=estimates_table(estimates))
