"""A search over architecture and training, one trial at a time, so that it can stop and resume."""

import itertools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution
from optuna.trial import TrialState

from embryome.errors import InputError
from embryome.model.architecture import Architecture

CHOICES = ("width", "layers", "heads", "feed_forward_ratio", "dropout", "batch_size")
RANGES = ("learning_rate", "weight_decay")
UNPRUNED_TRIALS, RANDOM_TRIALS = 3, 8


@dataclass(frozen=True)
class Trial:
    values: dict[str, Any]
    losses: list[float]  # on validation cells, after each epoch that ran
    pruned: bool


def search_space(options: dict[str, list[Any]]) -> dict[str, BaseDistribution]:
    for width, heads in itertools.product(options["width"], options["heads"]):
        Architecture(width, layers=2, heads=heads, feed_forward=width)  # fails now, not hours in
    return {name: CategoricalDistribution(options[name]) for name in CHOICES} | {
        name: FloatDistribution(*sorted(options[name]), log=True) for name in RANGES
    }


def as_settings(values: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A trial's values as sections of a dataset's config."""
    model = {name: values[name] for name in ("width", "layers", "heads", "dropout")}
    return {
        "model": model | {"feed_forward": values["feed_forward_ratio"] * values["width"]},
        "training": {name: values[name] for name in ("batch_size", *RANGES)},
    }


def next_trial(
    earlier: list[Trial],
    space: dict[str, BaseDistribution],
    train: Callable[[dict[str, Any]], Iterable[float]],
    *,
    seed: int,
) -> Trial:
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
            return Trial(trial.params, losses, pruned=True)
    return Trial(trial.params, losses, pruned=False)


def best_trial(trials: list[Trial]) -> Trial:
    finished = [trial for trial in trials if not trial.pruned]
    if not finished:
        raise InputError("Every trial diverged. Lower `search.space.learning_rate`.")
    return min(finished, key=lambda trial: trial.losses[-1])
