"""Tests and searches datasets of one number of embryos, simulated from a model."""

from dataclasses import replace

import pandas as pd

from embryome.lineage.modes.power import Truth, p_values, recall
from embryome.steps.job import Job
from embryome.steps.lineage.given_model import read_given_model
from embryome.steps.lineage.model_file import read_model
from embryome.steps.lineage.variation_files import (
    read_caveat,
    read_expression,
    read_layout,
    write_tables,
)

SEARCH_KEYS = ("penalties", "terms_at_weakest", "twin_cosine")


def read_truth(job: Job) -> Truth:
    """It loses cells as often as the stage's own embryos did."""
    named, cells = read_layout(job), read_expression(job.input["zygotic"]).expression.cells
    if given := job.input.get("given"):
        variances = job.settings["power"]["variances"]
        truth = read_given_model(given, job.wildcards["stage"], named, variances)
    else:
        fitted = read_model(job.input["model"], named.layout)
        truth = Truth(fitted.model, fitted.parameters, fitted.members)
    return replace(truth, missing=1 - len(cells.types) / cells.n_embryos / named.layout.sizes.sum())


def run(job: Job) -> None:
    truth, n_embryos = read_truth(job), int(job.wildcards["embryos"])
    settings, shuffles = job.settings["power"], job.settings["shuffles"]
    testing, searching = job.rng().spawn(2)
    search = {key: job.settings["sparse"][key] for key in SEARCH_KEYS} | {
        "draws": settings["draws"]
    }
    sizes = {"shuffles": shuffles["count"], "replicates": shuffles["replicates"]}
    rows, recalls = [], []
    for name, model in {"model": truth, "no interactions": truth.without_interactions()}.items():
        for rng in testing.spawn(settings["datasets"]):
            tests = p_values(*model.sample(n_embryos, rng), **sizes, rng=rng)
            rows += [(name, *test, p <= shuffles["alpha"]) for test, p in tests.items()]
        for rng in searching.spawn(settings["searches"] if truth.members else 0):
            recalls.append((name, recall(model, n_embryos, **search, rng=rng)))
    keys = ["truth", "reference", "test"]
    outcomes = pd.DataFrame(rows, columns=[*keys, "rejects"]).groupby(keys, as_index=False).rejects
    is_given = job.input.get("given") is not None
    write_tables(
        job,
        tests=outcomes.agg(rejected="sum", datasets="size").assign(
            embryos=n_embryos,
            alpha=shuffles["alpha"],
            source="given" if is_given else "fitted",
            terms=len(truth.members),
            caveat="" if is_given else read_caveat(job),
        ),
        recalls=pd.DataFrame(recalls, columns=["truth", "recall"]).assign(embryos=n_embryos),
    )
