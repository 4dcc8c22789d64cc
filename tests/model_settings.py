"""The config's own settings of a model, with a test's changes."""

from embryome.model.architecture import Architecture
from embryome.settings.defaults import dataset_settings

TASKS = ["hidden_molecules", "masked_tokens"]


def architecture(preset="small", **changes):
    settings = dataset_settings("atlas", preset=preset, model=changes, training={"task": TASKS[1]})
    return Architecture(**settings["model"])


def tiny_settings(task="hidden_molecules", *, model=(), max_tokens=24, **training):
    """Every setting of an atlas, for a model that trains in a moment on any counts."""
    return dataset_settings(
        "atlas",
        device="cpu",
        qc={"min_genes": 1, "min_cells": 1},
        tokens={"max_tokens": max_tokens},
        model={"width": 16, "heads": 2, "feed_forward": 32, **dict(model)},
        training={"task": task, "epochs": 2, "batch_size": 16, "learning_rate": 0.01, **training},
    )
