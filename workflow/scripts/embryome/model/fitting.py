"""From tokens and a dataset's settings to a trained model, or to its untrained start."""

import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import torch
from tqdm import tqdm
from transformers import BertForMaskedLM

from embryome.arrays import Ints
from embryome.model.architecture import Architecture, new_model
from embryome.model.dealing import mean_shares
from embryome.model.encoder import OUTPUT_BIAS, Encoder
from embryome.model.gene_axes import MOST_CELLS, gene_axes, some_cells
from embryome.model.hardware import choose_device
from embryome.model.hidden_molecules import HiddenMolecules
from embryome.model.informed_start import inform
from embryome.model.masked_tokens import MaskedTokens
from embryome.model.pooling_start import start_pooling
from embryome.model.split import configured_split
from embryome.model.tokens import Tokens
from embryome.model.training import START, Progress, Recipe, Trainer
from embryome.store.resume import save_atomically

SECONDS_BETWEEN_CHECKPOINTS = 120
# Gene embeddings forget in a few epochs of 10,000 cells, and in as many of a larger atlas.
DECAY_TIMES_CELLS, STRONGEST_DECAY = 10_000, 1.0
CELLS_FOR_CENTRE = 4000
LAST_BLOCK_CELLS, LAST_BLOCK_TOKENS, LAST_BLOCK_BATCH = 2000, 48, 16
log = logging.getLogger(__name__)


def new_trainer(tokens: Tokens, settings: Mapping[str, Any], cells: Ints | None = None) -> Trainer:
    """It reads `model`, `training`, `seed` and `device`. The kind of tokens sets the task."""
    device, seed = choose_device(settings["device"]), settings["seed"]
    architecture, recipe = Architecture(**settings["model"]), Recipe(**settings["training"])
    split, rng = configured_split(tokens, settings, cells), np.random.default_rng([seed, START])
    shape = {"vocabulary_size": tokens.vocabulary.size, "max_tokens": tokens.ids.shape[1]}
    model = new_model(architecture, **shape, seed=seed, by_level=tokens.levels is not None)
    is_informed = recipe.start == "informed"
    if tokens.levels is None:
        if is_informed:
            inform(model, tokens.ids, split.training, rank=recipe.start_rank, rng=rng)
        masked = MaskedTokens(tokens, split, mask_share=recipe.mask_share)
        return Trainer(model.to(device), masked, recipe, seed=seed)
    axes = gene_axes(tokens.counts, split.training, rank=recipe.start_rank, rng=rng)
    shares = mean_shares(tokens.counts[some_cells(split.training, MOST_CELLS, rng)])
    start_pooling(model, shares, axes if is_informed else None)
    task = HiddenMolecules(tokens, split, axes, device=device, seed=seed)
    decay = min(STRONGEST_DECAY, DECAY_TIMES_CELLS / len(split.training))
    return Trainer(model.to(device), task, recipe, seed=seed, gene_decay=decay)


@torch.no_grad()
def keep_origin(trainer: Trainer) -> None:
    """Moves what only the task knew into the weights: the mean cell, and the mean batch."""
    if isinstance(task := trainer.task, HiddenMolecules):
        encoder = Encoder.of(trainer.model)
        shift = encoder.weights[f"bert.encoder.layer.{encoder.layers - 2}.output.LayerNorm.bias"]
        shift -= task.centre(encoder, CELLS_FOR_CENTRE)
        if task.offsets is not None:
            encoder.weights[OUTPUT_BIAS].add_(task.mean_offsets())


def train_last_block(trainer: Trainer, tokens: Tokens, settings: Mapping[str, Any]) -> None:
    """Hidden molecules never reach it, so it learns the paper's task while all else is fixed."""
    model, rng = trainer.model, np.random.default_rng([trainer.seed, START])
    sample = tokens.rows(np.resize(rng.permutation(trainer.task.cells), LAST_BLOCK_CELLS))
    span = np.s_[:, :LAST_BLOCK_TOKENS]
    short = replace(sample, ids=sample.ids[span], levels=np.asarray(sample.levels)[span])
    split = configured_split(
        short, {**settings, "training": settings["training"] | {"held_out": 0}}
    )
    for name, part in model.named_parameters():
        part.requires_grad_(f".layer.{model.config.num_hidden_layers - 1}." in name)
    recipe = replace(trainer.recipe, epochs=1, batch_size=LAST_BLOCK_BATCH, compile=False)
    task = MaskedTokens(short, split, mask_share=recipe.mask_share)
    for _ in Trainer(model, task, recipe, seed=trainer.seed).steps():
        pass
    model.requires_grad_(True)


def untrained_model(
    tokens: Tokens, architecture: Architecture, settings: Mapping[str, Any]
) -> BertForMaskedLM:
    """As it is before the first step of training. It reads `training`, `seed` and `device`."""
    trainer = new_trainer(tokens, {**settings, "model": vars(architecture)})
    keep_origin(trainer)
    return trainer.model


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
        f"{len(trainer.task.cells):,} cells, on {trainer.encoder.device.type}, in "
        f"{'mixed precision' if trainer.encoder.mixed_precision else 'float32'}."
    )
    if checkpoint and checkpoint.exists():
        trainer.restore(torch.load(checkpoint, map_location="cpu"))
        log.info(f"Training resumes at step {trainer.step} of {trainer.schedule.steps}.")
    steps = tqdm(
        trainer.steps(),
        desc=title,
        initial=trainer.step,
        total=trainer.schedule.steps,
        unit="step",
        file=console,
        leave=False,
        disable=None,  # no bar unless the console is a terminal
    )
    saved = time.monotonic()
    for progress in steps:
        steps.total = trainer.schedule.steps
        is_due = time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS
        if checkpoint and (progress or is_due):
            save_atomically(trainer.state(), checkpoint)
            saved = time.monotonic()
        if progress:
            steps.clear()
            is_shown = trainer.recipe.epochs or trainer.step == trainer.schedule.steps
            (log.info if is_shown or len(trainer.history) % 6 == 0 else log.debug)(
                f"Epoch {progress.epoch:g}, step {trainer.step} of {trainer.schedule.steps}: loss "
                f"{progress.training_loss:.3f}, held out {progress.validation_loss:.3f}, "
                f"{progress.cells_per_second:,.0f} cells/s"
            )
    keep_origin(trainer)
    if tokens.levels is not None:
        train_last_block(trainer, tokens, settings)
    # Speed stays in the log, so that the table is the same on every run.
    curve = pd.DataFrame(trainer.history, columns=Progress._fields)
    return trainer.model, curve.drop(columns="cells_per_second")
