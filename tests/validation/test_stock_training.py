"""Whether the fast training path ends where the stock model's does, on the same data and steps."""

import numpy as np
import pytest
import torch

from atlas_in_process import Atlas, atlas_settings
from embryome.model.architecture import Architecture
from embryome.model.masking import IGNORED
from embryome.model.split import configured_split
from embryome.model.tokens import PAD
from embryome.model.training import Recipe, Trainer, starting_point
from embryome.store.tokens import read_tokens

TOLERANCE = 0.02


def through_stock(model):
    def losses(_, batch):
        labels = torch.full_like(batch.ids, IGNORED).scatter(1, batch.positions, batch.labels)
        return model(batch.ids, batch.ids != PAD, labels=labels).loss, 0

    return losses


def test_stock_training(shared, tmp_path, record):
    counts = shared / "data" / "worm" / "worm_embryo.h5ad"
    columns = {"time": "embryo.time.bin", "embryo": "batch"}
    dataset = {"kind": "atlas", "counts": str(counts), "columns": columns, "preset": "small"}
    atlas = Atlas(tmp_path, atlas_settings(dataset | {"training": {"anchor": 0}}))
    atlas.tokenize(counts)
    tokens, settings = read_tokens(tmp_path / "tokens"), atlas.settings
    shape, recipe = Architecture(**settings["model"]), Recipe(**settings["training"])
    split, losses = configured_split(tokens, np.flatnonzero(tokens.kept), settings), {}
    for path in ("ours", "stock, in float32"):
        start = starting_point(shape, recipe, tokens, split.training, seed=0)
        trainer = Trainer(start, tokens.ids, split, recipe, seed=0)
        if path != "ours":
            trainer.losses = through_stock(start.model)
        losses[path] = list(trainer.steps())[-1].validation_loss
        record(f"held-out loss, {path}", f"{losses[path]:.3f}", f"within {TOLERANCE}")
    assert losses["ours"] == pytest.approx(losses["stock, in float32"], abs=TOLERANCE)
