"""From tokens and a dataset's settings to a trained model, or to its untrained start."""

import logging
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import torch
from transformers import BertForMaskedLM

from embryome.arrays import Ints
from embryome.model.architecture import Architecture, new_model
from embryome.model.as_bert import write_into
from embryome.model.encoder import OUTPUT_BIAS
from embryome.model.hardware import choose_device
from embryome.model.hidden_molecules import HiddenMolecules
from embryome.model.informed_start import inform
from embryome.model.masked_tokens import MaskedTokens
from embryome.model.split import configured_split
from embryome.model.tokens import Tokens
from embryome.model.training import START, Progress, Recipe, Trainer
from embryome.progress import with_bar
from embryome.store.resume import save_atomically

SECONDS_BETWEEN_CHECKPOINTS = 120
LAST_BLOCK_CELLS, LAST_BLOCK_TOKENS, LAST_BLOCK_BATCH = 1000, 64, 16
LAST_BLOCK_RATE = 0.003
log = logging.getLogger(__name__)


def new_trainer(tokens: Tokens, settings: Mapping[str, Any], cells: Ints | None = None) -> Trainer:
    """It reads `model`, `training`, `seed` and `device`. The kind of tokens sets the task."""
    device, seed = choose_device(settings["device"]), settings["seed"]
    architecture, recipe = Architecture(**settings["model"]), Recipe(**settings["training"])
    split, rng = configured_split(tokens, settings, cells), np.random.default_rng([seed, START])
    shape = {"vocabulary_size": tokens.vocabulary.size, "max_tokens": tokens.ids.shape[1]}
    model = new_model(architecture, **shape, seed=seed, by_level=tokens.levels is not None)
    if tokens.levels is None:
        if recipe.start == "informed":
            inform(model, tokens.ids, split.training, rank=recipe.start_rank, rng=rng)
        masked = MaskedTokens(tokens, split, mask_share=recipe.mask_share)
        return Trainer(model.to(device), masked, recipe, seed=seed)
    sizes = {"width": architecture.width // 2, "feed_forward": architecture.feed_forward}
    task = HiddenMolecules(tokens, split, **sizes, device=device, seed=seed)
    return Trainer(model.to(device).requires_grad_(False), task, recipe, seed=seed)


@torch.no_grad()
def complete_bert(trainer: Trainer) -> None:
    """Hidden molecules train a model of their own, which now becomes the BERT's first block."""
    if isinstance(task := trainer.task, HiddenMolecules):
        write_into(trainer.model, task.model, task.tokens.vocabulary, sample=task.typical)
        trainer.model.get_parameter(OUTPUT_BIAS).add_(task.mean_offsets())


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
        part.requires_grad_(".layer.1." in name or ".transform." in name)
    recipe = replace(
        trainer.recipe,
        epochs=1,
        batch_size=LAST_BLOCK_BATCH,
        learning_rate=LAST_BLOCK_RATE,
        compile=False,
    )
    task = MaskedTokens(short, split, mask_share=recipe.mask_share)
    for _ in Trainer(model, task, recipe, seed=trainer.seed).steps():
        pass
    model.requires_grad_(True)


def untrained_model(
    tokens: Tokens, architecture: Architecture, settings: Mapping[str, Any]
) -> BertForMaskedLM:
    """As it is before the first step of training. It reads `training`, `seed` and `device`."""
    trainer = new_trainer(tokens, {**settings, "model": vars(architecture)})
    complete_bert(trainer)
    return trainer.model


def train_model(
    tokens: Tokens,
    settings: Mapping[str, Any],
    *,
    checkpoint: Path | None = None,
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
    steps = with_bar(
        trainer.steps(), "Training", initial=trainer.step, total=trainer.schedule.steps
    )
    saved = time.monotonic()
    for progress in steps:
        steps.total = trainer.schedule.steps
        is_due = time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS
        if checkpoint and (progress or is_due):
            save_atomically(trainer.state(), checkpoint)
            saved = time.monotonic()
        if progress:
            is_shown = trainer.recipe.epochs or trainer.step == trainer.schedule.steps
            (log.info if is_shown else log.debug)(
                f"Epoch {progress.epoch:g}, step {trainer.step} of {trainer.schedule.steps}: "
                f"held-out loss {progress.validation_loss:.3f}, "
                f"{progress.cells_per_second:,.0f} cells/s"
            )
    complete_bert(trainer)
    if tokens.levels is not None:
        train_last_block(trainer, tokens, settings)
    # Speed stays in the log, so that the table is the same on every run.
    curve = pd.DataFrame(trainer.history, columns=Progress._fields)
    return trainer.model, curve.drop(columns="cells_per_second")
