"""Settings that are each valid, but do not fit together.

The launcher loads this file by path, so it imports nothing from the package.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

Tree = dict[str, Any]


def unreadable_pattern(key: str, pattern: str | None) -> Iterator[str]:
    try:
        re.compile(pattern or "")
    except re.error as error:
        yield f"`{key}` is not a regular expression: {error}."


def too_few_replicates(section: str, test: Tree) -> Iterator[str]:
    if 1 / (test["replicates"] + 1) > test["alpha"]:
        yield f"`{section}.replicates` is too low for any p to reach `{section}.alpha`."


def model_conflicts(settings: Tree) -> Iterator[str]:
    space = settings["search"]["space"]
    shapes = {"model": [(settings["model"]["width"], settings["model"]["heads"])]}
    shapes["search.space"] = list(product(space["width"], space["heads"]))
    for section, pairs in shapes.items():
        for width, heads in pairs:
            if width % heads:
                yield f"`{section}.width` ({width}) must be a multiple of `heads` ({heads})."
    if settings["training"]["task"] == "hidden_molecules" and not settings["pretrained"]:
        other = "or set `training.task: masked_tokens`"
        layers, widths = [settings["model"]["layers"]], [settings["model"]["width"]]
        if settings["search"]["use_best"]:
            layers, widths = space["layers"], space["width"]
        if set(layers) != {2}:
            yield f"a model of hidden molecules has 2 `layers`. Change them, {other}."
        if any(width % 2 or width < 8 for width in widths):
            yield f"hidden molecules need an even `width` of at least 8. Change it, {other}."
    for key in ("learning_rate", "weight_decay"):
        if space[key][0] > space[key][1]:
            yield f"`search.space.{key}` must give its lowest value first."
    seeds = settings["controls"]["training_seeds"]
    if seeds and settings["pretrained"]:
        yield "`controls.training_seeds` cannot retrain a `pretrained` model. Remove one of them."
    if settings["seed"] in seeds:
        yield "`controls.training_seeds` holds the model's own seed. Remove it."


def atlas_conflicts(settings: Tree) -> Iterator[str]:
    if not settings["counts"] and settings["simulate"] is None:
        yield "it needs `counts`."
    yield from model_conflicts(settings)
    focus = settings["perturbation"]["focus_stage"]
    if focus and focus not in settings["stages"]:
        stages = ", ".join(settings["stages"])
        yield f"`perturbation.focus_stage`: no stage is {focus!r}. Choose from: {stages}."
    if settings["enrichment"]["min_size"] > settings["enrichment"]["max_size"]:
        yield "`enrichment.min_size` is above `enrichment.max_size`, so no set would be tested."
    yield from too_few_replicates("bridge", settings["bridge"])


def lineage_conflicts(settings: Tree) -> Iterator[str]:
    reads = None if settings["counts"] else settings["reads"]
    if not (settings["counts"] or reads) and settings["simulate"] is None:
        yield "it needs `counts`, or `reads` and `transcriptome`."
    if (needed := {"cells": "cells", "simulated": "simulate"}.get(reads or "")) and (
        settings[needed] is None
    ):
        yield f"`reads: {reads}` needs `{needed}`."
    if reads in ("cells", "archive") and not settings["transcriptome"]:
        yield "`reads` needs `transcriptome`, a FASTA file."
    if settings["sides"] == 1 and not settings["symmetric"]:
        yield "`sides: 1` needs `symmetric: true`."
    for role in ("cell", "embryo", "stage", "mother", "skip"):
        pattern = settings["archive"][role]["pattern"]
        yield from unreadable_pattern(f"archive.{role}.pattern", pattern)
    yield from too_few_replicates("shuffles", settings["shuffles"])


def conflicts(settings: Tree) -> Iterator[str]:
    """What is wrong with one dataset's full settings."""
    yield from (atlas_conflicts if settings["kind"] == "atlas" else lineage_conflicts)(settings)
    yield from unreadable_pattern("spike_ins", settings["spike_ins"])
