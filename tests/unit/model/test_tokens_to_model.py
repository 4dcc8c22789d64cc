"""Tokens, training and the search, with the files that they leave."""

import json

import datasets
import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_matrix
from transformers import BertForMaskedLM

from embryome.errors import InputError
from embryome.model.architecture import Architecture
from embryome.model.encoder import CELL_HEAD
from embryome.model.fitting import complete_bert, new_trainer, train_model, untrained_model
from embryome.model.search import (
    CHOICES,
    RANGES,
    best_trial,
    next_trial,
    search_settings,
    search_space,
)
from embryome.model.tokenizer import Tokenizer, own_vocabulary
from embryome.model.training import Trainer
from embryome.steps.job import Files, Job
from embryome.steps.model import train
from embryome.store.model import Bert, write_model
from embryome.store.pretrained import HEAD_WEIGHTS, pretrained_vocabulary
from embryome.store.resume import resume_file
from embryome.store.tokens import read_tokens, write_tokens
from model_settings import TASKS, tiny_settings

GENES = ["NA", "001", "SEPT2", 'a"b', *(f"g{number}" for number in range(26))]
COUNTS = np.random.default_rng(0).poisson(1, (60, 30))
SPACE = dict(zip(CHOICES, ([8, 16], [2], [1, 2], [1, 2], [0.0], [16]), strict=True))
SPACE |= {name: [1e-4, 1.0] for name in RANGES}


@pytest.fixture(scope="module", params=TASKS)
def settings(request):
    chosen = tiny_settings(request.param, model={"width": 8}, epochs=3, held_out=0.2)
    return chosen | {"search": chosen["search"] | {"epochs": 1, "cells": 40, "space": SPACE}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, settings):
    """The first cell and the last gene fail quality control."""
    folder, kept = tmp_path_factory.mktemp("atlas") / "tokens", np.arange(60) > 0
    blocks = [csr_matrix(COUNTS[:25]), csr_matrix(COUNTS[25:])]
    genes = pd.DataFrame({"gene": GENES, "kept": np.array(GENES) != "g25"})
    vocabulary = own_vocabulary(lambda: blocks, kept, genes, task=settings["training"]["task"])
    write_tokens(folder, Tokenizer(vocabulary, GENES, max_tokens=20).whole(blocks, kept))
    return folder


@pytest.fixture(scope="module")
def tokens(folder):
    return read_tokens(folder, counts=True)


@pytest.fixture(scope="module")
def trained(tokens, settings):
    return train_model(tokens, settings)[0]


@pytest.fixture
def model(trained, tokens, tmp_path):
    write_model(tmp_path / "model", Bert.of(trained), tokens.vocabulary, {})
    return tmp_path / "model"


def test_tokens_are_a_hugging_face_dataset(folder, tokens):
    dataset = datasets.load_from_disk(folder).to_dict()
    assert dataset["input_ids"] == [row[row > 0].tolist() for row in tokens.ids]
    assert dataset["kept"] == tokens.kept.tolist() == [False] + [True] * 59
    assert tokens.vocabulary.genes == GENES[:-1]
    np.testing.assert_array_equal(tokens.counts.toarray()[1:, 2:], COUNTS[1:, :-1])
    assert ("position_ids" in dataset) == (tokens.levels is not None)
    if tokens.levels is not None:
        assert dataset["position_ids"] == [row[row > 0].tolist() for row in tokens.levels]
    shares = np.where(COUNTS, COUNTS / COUNTS.sum(axis=1, keepdims=True), np.nan)
    np.testing.assert_array_equal(tokens.vocabulary.medians, np.nanmedian(shares[1:, :-1], axis=0))


def test_the_saved_model_is_a_stock_one_with_tied_embeddings(model, trained, tmp_path):
    loaded, report = BertForMaskedLM.from_pretrained(model, output_loading_info=True)
    assert not any(report.values())
    assert loaded.get_output_embeddings().weight is loaded.get_input_embeddings().weight
    body = {k: v for k, v in trained.state_dict().items() if not k.startswith(CELL_HEAD)}
    trained.save_pretrained(tmp_path / "stock", state_dict=body)
    (model / HEAD_WEIGHTS).unlink(missing_ok=True)
    ours, stock = Bert.read(model), Bert.read(tmp_path / "stock")
    assert ours.config == stock.config
    torch.testing.assert_close(ours.weights, stock.weights, rtol=0, atol=0)


def test_the_untrained_model_is_where_training_starts(tokens, trained, settings):
    shape = Architecture.of(Bert.of(trained).config)
    start, untrained = new_trainer(tokens, settings), untrained_model(tokens, shape, settings)
    complete_bert(start)
    torch.testing.assert_close(untrained.state_dict(), start.model.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_killed_run_resumes_only_with_the_same_settings(
    tokens, trained, settings, tmp_path, seed, caplog
):
    caplog.set_level("INFO", "embryome")
    learn_from = Trainer.learn_from

    def die_in_second_epoch(trainer, cells):
        if trainer.step == 4:
            raise KeyboardInterrupt
        learn_from(trainer, cells)

    def run(settings):
        checkpoint = resume_file(tmp_path, "train", tokens, settings)
        return train_model(tokens, settings, checkpoint=checkpoint)[0]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trainer, "learn_from", die_in_second_epoch)
        with pytest.raises(KeyboardInterrupt):
            run(settings)
    again = run(settings | {"seed": seed})
    assert ("resumes at step 3 of 9" in caplog.text) == (seed == 0)
    assert all(map(torch.equal, again.parameters(), trained.parameters())) == (seed == 0)


def test_new_cells_get_the_trained_models_tokens(tokens, model):
    counts, genes = np.column_stack([COUNTS[:9, ::-1], np.full(9, 7)]), [*GENES[::-1], "novel"]
    tokenizer = Tokenizer(pretrained_vocabulary(model, genes), genes, max_tokens=20)
    found = tokenizer.encode(csr_matrix(counts), np.ones(9, dtype=bool))
    np.testing.assert_array_equal(found.ids, tokens.ids[:9])
    np.testing.assert_equal(found.levels, tokens.rows(slice(9)).levels)
    coverage = tokenizer.coverage()
    assert coverage["share_of_expressed_genes_outside"] == pytest.approx(2 / 31)
    outside = counts[:, [0, -1]].sum() / counts.sum()
    assert coverage["share_of_counts_outside"] == pytest.approx(outside)


def test_an_unusable_pretrained_model_is_named(folder, model):
    with pytest.raises(InputError, match="no gene in the counts"):
        pretrained_vocabulary(model, [f"other{n}" for n in range(30)])
    with pytest.raises(InputError, match=r"has no config\.json"):
        pretrained_vocabulary(folder)
    (model / "embryome.json").write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="format_version is 99"):
        pretrained_vocabulary(model)


def test_the_search_prunes_and_finds_a_planted_optimum():
    def losses(values):
        error = abs(np.log10(values["learning_rate"]) + 2)
        return [np.nan] if values["learning_rate"] > 0.3 else [error + 2, error + 1, error]

    trials = []
    for _ in range(25):
        trials.append(next_trial(trials, search_space(SPACE), losses, seed=0))
    assert best_trial(trials).values["learning_rate"] == pytest.approx(0.01, rel=0.3)
    assert any(len(trial.losses) < 3 and np.isfinite(trial.losses[0]) for trial in trials)


def test_a_search_carries_on_and_gives_its_best_trials_settings(tokens, settings, tmp_path, caplog):
    def search(trials, journal=None):
        limited = settings | {"search": settings["search"] | {"trials": trials}}
        return search_settings(tokens, limited, journal=journal)

    whole, _ = search(3)
    search(2, tmp_path / "journal.pt")
    caplog.clear()
    caplog.set_level("INFO", "embryome")
    table, chosen = search(3, tmp_path / "journal.pt")
    assert caplog.text.count("Trial") == 1
    pd.testing.assert_frame_equal(table, whole)
    best = table.loc[table["validation_loss"].idxmin()]
    assert chosen["training"]["learning_rate"] == best["learning_rate"]
    assert chosen["model"]["feed_forward"] == best["width"] * best["feed_forward_ratio"]


def test_the_rule_trains_with_the_best_trial_and_its_own_seed(folder, settings, tmp_path):
    best = {"model": {"width": 16}, "training": {"learning_rate": 0.002}}
    (tmp_path / "best.json").write_text(json.dumps(best))
    inputs = Files({"tokens": str(folder), "best": str(tmp_path / "best.json")})
    outputs = Files({name: str(tmp_path / name) for name in ("model", "curve")})
    train.run(Job("model.train", inputs, outputs, {"dataset": "d", "seed": "7"}, settings))
    used = json.loads((tmp_path / "model" / "training.json").read_text())
    assert (used["seed"], used["training"]["learning_rate"]) == (7, 0.002)
    assert Bert.read(tmp_path / "model").config["hidden_size"] == 16
    assert not any((tmp_path / "resume").iterdir())
