"""A search over architecture and training, one trial at a time, so that it can stop and resume."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import optuna
import pandas as pd
import torch
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import TrialState

from embryome.errors import InputError
from embryome.model.fitting import new_trainer
from embryome.model.split import configured_split
from embryome.model.tokens import Tokens
from embryome.store.resume import save_atomically
from embryome.streams import stream

CHOICES = ("width", "layers", "heads", "feed_forward_ratio", "dropout", "batch_size")
RANGES = ("learning_rate", "weight_decay")
UNPRUNED_TRIALS, RANDOM_TRIALS = 3, 8


@dataclass(frozen=True)
class SearchTrial:
    values: dict[str, Any]
    losses: list[float]  # on validation cells, after each epoch that ran
    pruned: bool


def search_space(options: dict[str, list[Any]]) -> dict[str, BaseDistribution]:
    return {name: CategoricalDistribution(options[name]) for name in CHOICES} | {
        name: FloatDistribution(*options[name], log=True) for name in RANGES
    }


def as_settings(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A trial's values as sections of a dataset's config."""
    model = {name: values[name] for name in ("width", "layers", "heads", "dropout")}
    return {
        "model": model | {"feed_forward": values["feed_forward_ratio"] * values["width"]},
        "training": {name: values[name] for name in ("batch_size", *RANGES)},
    }


def next_trial(
    earlier: list[SearchTrial],
    space: dict[str, BaseDistribution],
    train: Callable[[dict[str, Any]], Iterable[float]],
    *,
    seed: int,
) -> SearchTrial:
    """Depends on the earlier trials and the seed alone, so a resumed search takes the same path."""
    trial_seed = int(np.random.default_rng([seed, len(earlier)]).integers(2**32))
    study = optuna.create_study(
        sampler=optuna.samplers.TPESampler(seed=trial_seed, n_startup_trials=RANDOM_TRIALS),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=UNPRUNED_TRIALS),
    )
    for done in earlier:
        study.add_trial(
            optuna.trial.create_trial(
                state=TrialState.PRUNED if done.pruned else TrialState.COMPLETE,
                value=None if done.pruned else done.losses[-1],
                params=done.values,
                distributions=space,
                intermediate_values=dict(enumerate(done.losses)),
            )
        )
    trial, losses = study.ask(space), []
    for epoch, loss in enumerate(train(trial.params)):
        losses.append(loss)
        trial.report(loss, epoch)
        if not math.isfinite(loss) or trial.should_prune():
            return SearchTrial(trial.params, losses, pruned=True)
    return SearchTrial(trial.params, losses, pruned=False)


def best_trial(trials: list[SearchTrial]) -> SearchTrial:
    finished = [trial for trial in trials if not trial.pruned]
    if not finished:
        raise InputError("Every trial diverged. Lower `search.space.learning_rate`.")
    return min(finished, key=lambda trial: trial.losses[-1])


def search_settings(
    tokens: Tokens, settings: Mapping[str, Any], *, journal: Path | None = None
) -> tuple[pd.DataFrame, dict[str, dict[str, Any]]]:
    """A row for each trial, and the best one's settings. Trials in `journal` are not run again."""
    options, seed = settings["search"], settings["seed"]
    space, n_trials = search_space(options["space"]), options["trials"]
    # The cells that will judge the final model take no part in choosing it.
    unjudged = configured_split(tokens, settings).training
    cells = stream(seed, "atlas.search").permutation(unjudged)[: options["cells"]]

    def train(values: dict[str, Any]) -> Iterator[float]:
        chosen = as_settings(values)
        chosen["training"]["epochs"] = options["epochs"]
        tried = {**settings, **{key: settings[key] | chosen[key] for key in chosen}}
        steps = new_trainer(tokens, tried, cells).steps()
        return (epoch.validation_loss for epoch in steps if epoch)

    saved = torch.load(journal) if journal and journal.exists() else []
    trials = [SearchTrial(**trial) for trial in saved[:n_trials]]
    while len(trials) < n_trials:
        trials.append(trial := next_trial(trials, space, train, seed=seed))
        if journal:
            save_atomically([vars(done) for done in trials], journal)
        logging.getLogger(__name__).info(
            f"Trial {len(trials)} of {n_trials}: loss {trial.losses[-1]:.3f} after "
            f"{len(trial.losses)} epoch(s){', pruned' * trial.pruned}"
        )

    best = best_trial(trials)
    rows = [
        [n, *map(t.values.get, space), len(t.losses), t.losses[-1], t.pruned, t is best]
        for n, t in enumerate(trials, start=1)
    ]
    columns = ["trial", *space, "epochs_run", "validation_loss", "pruned", "best"]
    return pd.DataFrame(rows, columns=columns), as_settings(best.values)
