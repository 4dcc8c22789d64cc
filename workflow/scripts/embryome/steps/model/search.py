"""Searches hyperparameters. Finished trials are kept, so raising their number carries on."""

import json

import optuna

from embryome.model.search import search_settings
from embryome.steps.job import Job
from embryome.store.resume import resume_file
from embryome.store.tokens import read_tokens
from embryome.tables import write_table


def run(job: Job) -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    tokens = read_tokens(job.input["tokens"], counts=True)
    facts = job.settings | {"search": job.settings["search"] | {"trials": None}}
    journal = resume_file(job.output["best"].parents[1], "search", tokens, facts, job.code)
    trials, best = search_settings(tokens, job.settings, journal=journal)
    write_table(trials, job.output["trials"])
    job.output["best"].write_text(json.dumps(best, indent=2) + "\n")
