"""Searches hyperparameters. Finished trials are kept, so raising their number carries on."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np
import optuna
import torch

from embryome.model.architecture import Architecture
from embryome.model.hardware import choose_device
from embryome.model.search import Trial, as_settings, best_trial, next_trial, search_space
from embryome.model.split import configured_split
from embryome.model.training import Recipe, Trainer, starting_point
from embryome.steps.job import Job
from embryome.store.plain_tables import write_rows
from embryome.store.resume import resume_file, save_atomically
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    device, settings, search = (
        choose_device(job.settings["device"]),
        job.settings,
        dict(job.settings["search"]),
    )
    n_trials, seed, space = search.pop("trials"), settings["seed"], search_space(search["space"])
    tokens = read_tokens(job.input["tokens"])
    # The cells that will judge the final model take no part in choosing it.
    unjudged = configured_split(tokens, np.flatnonzero(tokens.kept), settings).training
    split = configured_split(tokens, job.rng().permutation(unjudged)[: search["cells"]], settings)

    def train(values: dict[str, Any]) -> Iterator[float]:
        chosen = as_settings(values)
        architecture = Architecture(**settings["model"] | chosen["model"])
        recipe = Recipe(**settings["training"] | chosen["training"] | {"epochs": search["epochs"]})
        start = starting_point(architecture, recipe, tokens, split.training, seed=seed).to(device)
        trainer = Trainer(start, tokens.ids, split, recipe, seed=seed, tell=job.tell)
        return (epoch.validation_loss for epoch in trainer.steps() if epoch)

    facts = settings | {"search": search}, job.code
    journal = resume_file(job.output["best"].parents[1], "search", tokens, *facts)
    trials = [Trial(**saved) for saved in torch.load(journal)] if journal.exists() else []
    del trials[n_trials:]
    while len(trials) < n_trials:
        trials.append(trial := next_trial(trials, space, train, seed=seed))
        save_atomically([vars(done) for done in trials], journal)
        job.tell(
            f"Trial {len(trials)} of {n_trials}: loss {trial.losses[-1]:.3f} after "
            f"{len(trial.losses)} epoch(s){', pruned' * trial.pruned}"
        )

    best = best_trial(trials)
    job.output["best"].write_text(json.dumps(as_settings(best.values), indent=2) + "\n")
    header = ["trial", *space, "epochs_run", "validation_loss", "pruned", "best"]
    rows = (
        [n, *map(t.values.get, space), len(t.losses), t.losses[-1], t.pruned, t is best]
        for n, t in enumerate(trials, start=1)
    )
    write_rows(job.output["trials"], header, rows)
