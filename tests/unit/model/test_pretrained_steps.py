"""A `pretrained` model brings its own task, whatever the dataset's settings say."""

import numpy as np
import pandas as pd
import pytest

import embryome as em
from embryome.api.model import own_tokens
from embryome.model.architecture import Architecture
from embryome.model.fitting import untrained_model as new_bert
from embryome.steps.job import Files, Job
from embryome.steps.model import cell_losses, embed_cells, model_quality, tokenize, untrained_model
from embryome.store.metrics import read_metrics
from embryome.store.model import Bert, write_model
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table
from model_settings import TASKS, tiny_settings
from planted_counts import planted_counts


@pytest.mark.parametrize(("trained_on", "configured"), [TASKS, TASKS[::-1]])
def test_the_steps_follow_the_model(trained_on, configured, tmp_path, monkeypatch):
    def run(step, inputs, **outputs):
        files = (
            {key: str(tmp_path / at) for key, at in side.items()} for side in (inputs, outputs)
        )
        step.run(Job(step.__name__, *map(Files, files), {}, tiny_settings(configured)))

    own = tiny_settings(trained_on, max_tokens=10)
    tokens = own_tokens(planted_counts(60, 30), own)
    bert = Bert.of(new_bert(tokens, Architecture(**own["model"]), own))
    write_model(tmp_path / "model", bert, tokens.vocabulary, {})

    adata = planted_counts(40, 35, seed=1)[:, ::-1].copy()
    monkeypatch.setattr(tokenize, "chunks", lambda path: [adata.X])
    cells = {"cell": adata.obs_names, "kept": True, "embryo": "e", "batch": ["01", "1"] * 20}
    write_table(pd.DataFrame(cells), tmp_path / "cells.tsv")
    write_table(pd.DataFrame({"gene": adata.var_names, "kept": True}), tmp_path / "genes.tsv")
    inputs = {"model": "model", "pretrained": "model", "tokens": "tokens", "counts": "counts"}
    inputs |= {"cells": "cells.tsv", "labels": "cells.tsv", "genes": "genes.tsv"}
    run(tokenize, inputs, tokens="tokens", coverage="coverage.tsv")
    run(embed_cells, inputs, embeddings="cells.npz")
    run(model_quality, inputs, quality="quality.tsv")
    run(cell_losses, inputs, losses="losses.tsv")
    run(untrained_model, inputs, model="untrained", embeddings="untrained.npz")

    assert read_tokens(tmp_path / "tokens").batches.tolist() == [0, 1] * 20
    found, untrained = (
        np.load(tmp_path / f"{n}.npz")["embeddings"] for n in ("cells", "untrained")
    )
    np.testing.assert_allclose(found, em.load(tmp_path / "model").embed(adata), atol=1e-6)
    assert untrained.shape == found.shape
    assert np.isfinite(untrained).all()
    quality, losses = read_metrics(tmp_path / "quality.tsv"), read_table(tmp_path / "losses.tsv")
    assert ("low_rank_baseline_loss" in quality) == (trained_on == "hidden_molecules")
    held_out = losses[losses["set"] == "held out"]
    mean = np.average(held_out["validation_loss"], weights=held_out["tokens"])
    assert mean == pytest.approx(quality["validation_loss"], rel=1e-4)
