"""Trains the model, from its last checkpoint if an earlier run was killed."""

import json
import shutil
import time
from pathlib import Path

import numpy as np
import torch
import transformers
from tqdm import tqdm

from embryome.model.architecture import Architecture
from embryome.model.hardware import choose_device
from embryome.model.split import configured_split
from embryome.model.training import Epoch, Recipe, Trainer, starting_point
from embryome.steps.job import Job
from embryome.store.plain_tables import write_rows
from embryome.store.resume import resume_file, save_atomically
from embryome.store.tokens import read_tokens, write_encoding

SECONDS_BETWEEN_CHECKPOINTS = 120


def train_to_end(trainer: Trainer, checkpoint: Path, job: Job) -> None:
    if checkpoint.exists():
        trainer.restore(torch.load(checkpoint, map_location="cpu"))
        job.tell(f"Training resumes at step {trainer.step} of {trainer.total_steps}.")
    steps = tqdm(
        trainer.steps(),
        desc=f"[{job.wildcards['dataset']}] Training",
        initial=trainer.step,
        total=trainer.total_steps,
        unit="step",
        file=job.console,
        leave=False,
        disable=None,  # no bar unless the console is a terminal
    )
    saved = time.monotonic()
    for epoch in steps:
        if epoch or time.monotonic() - saved > SECONDS_BETWEEN_CHECKPOINTS:
            save_atomically(trainer.state(), checkpoint)
            saved = time.monotonic()
        if epoch:
            steps.clear()
            job.tell(
                f"Epoch {epoch.epoch} of {trainer.recipe.epochs}: loss {epoch.training_loss:.3f}, "
                f"held out {epoch.validation_loss:.3f}, {epoch.cells_per_second:,.0f} cells/s"
            )


def run(job: Job) -> None:
    device, settings, folder = (
        choose_device(job.settings["device"]),
        dict(job.settings),
        job.output["model"],
    )
    if best := job.input.get("best"):
        for section, values in json.loads(best.read_text()).items():
            settings[section] = settings[section] | values
    architecture, recipe = Architecture(**settings["model"]), Recipe(**settings["training"])
    tokens, seed = read_tokens(job.input["tokens"]), settings["seed"]
    split = configured_split(tokens, np.flatnonzero(tokens.kept), settings)
    start = starting_point(architecture, recipe, tokens, split.training, seed=seed).to(device)
    model, trainer = (
        start.model,
        Trainer(start, tokens.ids, split, recipe, seed=seed, tell=job.tell),
    )
    job.tell(
        f"Training {model.num_parameters():,} parameters on "
        f"{len(split.training):,} cells, on {device.type}, in "
        f"{'mixed precision' if trainer.encoder.mixed_precision else 'float32'}."
    )
    checkpoint = resume_file(folder.parent, "train", tokens, settings, job.code)
    train_to_end(trainer, checkpoint, job)

    transformers.logging.disable_progress_bar()
    model.save_pretrained(folder)
    # safetensors lets only the owner read its file, which would shut out a lab's other users.
    shutil.copymode(folder / "config.json", folder / "model.safetensors")
    write_encoding(folder, tokens.vocabulary, max_tokens=tokens.ids.shape[1])
    (folder / "training.json").write_text(json.dumps(settings, indent=2) + "\n")
    # Speed stays in the log, so that the table is the same on every run.
    write_rows(job.output["curve"], Epoch._fields[:3], (epoch[:3] for epoch in trainer.history))
    for leftover in checkpoint.parent.glob("train-*"):
        leftover.unlink()
