"""From tokens and a dataset's settings to a trained model, or to its untrained start."""

import logging
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TextIO

import pandas as pd
import torch
from tqdm import tqdm
from transformers import BertForMaskedLM

from embryome.arrays import Ints
from embryome.model.architecture import Architecture
from embryome.model.hardware import choose_device
from embryome.model.split import configured_split
from embryome.model.tokens import Tokens
from embryome.model.training import Epoch, Recipe, Trainer, starting_point
from embryome.store.resume import save_atomically

SECONDS_BETWEEN_CHECKPOINTS = 120
log = logging.getLogger(__name__)


def new_trainer(tokens: Tokens, settings: Mapping[str, Any], cells: Ints | None = None) -> Trainer:
    """It reads `model`, `training`, `seed` and `device`, and by default takes the kept cells."""
    device, seed = choose_device(settings["device"]), settings["seed"]
    architecture, recipe = Architecture(**settings["model"]), Recipe(**settings["training"])
    split = configured_split(tokens, settings, cells)
    start = starting_point(architecture, recipe, tokens, split.training, seed=seed).to(device)
    return Trainer(start, tokens.ids, split, recipe, seed=seed)


def untrained_model(
    tokens: Tokens, architecture: Architecture, settings: Mapping[str, Any]
) -> BertForMaskedLM:
    """As it is before the first step of training. It reads `training` and `seed`."""
    cells, recipe = configured_split(tokens, settings).training, Recipe(**settings["training"])
    return starting_point(architecture, recipe, tokens, cells, seed=settings["seed"]).model


def train_model(
    tokens: Tokens,
    settings: Mapping[str, Any],
    *,
    checkpoint: Path | None = None,
    console: TextIO | None = None,
    title: str = "Training",
) -> tuple[BertForMaskedLM, pd.DataFrame]:
    """The model, and its losses by epoch. It goes on from `checkpoint`, if a run left one."""
    trainer = new_trainer(tokens, settings)
    log.info(
        f"Training {trainer.model.num_parameters():,} parameters on "
        f"{len(trainer.split.training):,} cells, on {trainer.encoder.device.type}, in "
        f"{'mixed precision' if trainer.encoder.mixed_precision else 'float32'}."
    )
    if checkpoint and checkpoint.exists():
        trainer.restore(torch.load(checkpoint, map_location="cpu"))
        log.info(f"Training resumes at step {trainer.step} of {trainer.total_steps}.")
    steps = tqdm(
        trainer.steps(),
        desc=title,
        initial=trainer.step,
        total=trainer.total_steps,
        unit="step",
        file=console,
        leave=False,
        disable=None,  # no bar unless the console is a terminal
    )
    saved = time.monotonic()
    for epoch in steps:
        if checkpoint and (epoch or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS):
            save_atomically(trainer.state(), checkpoint)
            saved = time.monotonic()
        if epoch:
            steps.clear()
            log.info(
                f"Epoch {epoch.epoch} of {trainer.recipe.epochs}: loss {epoch.training_loss:.3f}, "
                f"held out {epoch.validation_loss:.3f}, {epoch.cells_per_second:,.0f} cells/s"
            )
    # Speed stays in the log, so that the table is the same on every run.
    curve = pd.DataFrame(trainer.history, columns=Epoch._fields).drop(columns="cells_per_second")
    return trainer.model, curve
