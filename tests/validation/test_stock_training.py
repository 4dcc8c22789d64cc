"""Whether the fast training path ends where the stock model's does, on the same data and steps."""

import anndata
import pytest
import torch

from embryome.api.model import own_tokens
from embryome.model.fitting import new_trainer
from embryome.model.masking import IGNORED
from embryome.model.tokens import PAD
from embryome.settings.defaults import dataset_settings

TOLERANCE = 0.02
MASKED_TOKENS = {
    "task": "masked_tokens",
    "epochs": 6,
    "batch_size": 16,
    "learning_rate": 0.004,
    "mixed_precision": True,
}


def through_stock(model):
    def loss(_, batch):
        labels = torch.full_like(batch.ids, IGNORED).scatter(1, batch.positions, batch.labels)
        return model(batch.ids, batch.ids != PAD, labels=labels).loss

    return loss


def test_stock_training(shared, record):
    worm = anndata.read_h5ad(shared / "data" / "worm" / "worm_embryo.h5ad")
    settings = dataset_settings("atlas", preset="small", device="cpu", training=MASKED_TOKENS)
    tokens, losses = own_tokens(worm, settings), {}
    for path in ("ours", "stock, in float32"):
        trainer = new_trainer(tokens, settings)
        if path != "ours":
            trainer.loss = through_stock(trainer.model)
        losses[path] = list(trainer.steps())[-1].validation_loss
        record(f"held-out loss, {path}", f"{losses[path]:.3f}", f"within {TOLERANCE}")
    assert losses["ours"] == pytest.approx(losses["stock, in float32"], abs=TOLERANCE)
