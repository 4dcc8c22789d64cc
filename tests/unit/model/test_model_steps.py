"""The model's steps, on files, without Snakemake."""

import io
import json

import anndata
import datasets
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from transformers import BertForMaskedLM

from embryome.errors import InputError
from embryome.model.search import CHOICES, RANGES, best_trial, next_trial, search_space
from embryome.model.training import Trainer
from embryome.steps.atlas import check_masked_genes, search, tokenize, train
from embryome.steps.job import Files, Job
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table

GENES = ["NA", "001", "SEPT2", 'a"b', *(f"g{number}" for number in range(26))]
COUNTS = np.random.default_rng(0).poisson(1, (60, 30))
MODEL = {"width": 8, "layers": 2, "heads": 2, "feed_forward": 8, "dropout": 0.1}
TRAINING = {"epochs": 3, "batch_size": 16, "learning_rate": 0.01, "held_out": 0.2}
SETTINGS = {"seed": 0, "device": "cpu", "model": MODEL, "training": TRAINING | {"mask_share": 0.15}}
SPACE = dict(zip(CHOICES, ([8, 16], [2], [1, 2], [1, 2], [0.0], [16]), strict=True))
SPACE |= {name: [1e-4, 1.0] for name in RANGES}


def run(step, inputs, outputs, settings):
    files = [Files({key: str(path) for key, path in side.items()}) for side in (inputs, outputs)]
    job = Job("step", *files, {"dataset": "d"}, settings, code="code", console=io.StringIO())
    step.run(job)
    return job.console.getvalue()


def tokenized(folder, counts=COUNTS, genes=GENES, **pretrained):
    """The first cell and the last gene fail quality control."""
    folder.mkdir(exist_ok=True)
    inputs = {name: folder / name for name in ("counts", "cells", "genes")}
    anndata.AnnData(csr_matrix(counts)).write_h5ad(inputs["counts"])
    write_table(pd.DataFrame({"kept": np.arange(len(counts)) > 0}), inputs["cells"])
    write_table(pd.DataFrame({"gene": genes, "kept": np.array(genes) != "g25"}), inputs["genes"])
    outputs = {"tokens": folder / "tokens", "coverage": folder / "coverage.tsv"}
    run(tokenize, inputs | pretrained, outputs, {"tokens": {"max_tokens": 20}})
    return folder / "tokens"


def train_in(folder, tokens, settings=SETTINGS, **best):
    folder.mkdir(exist_ok=True)
    outputs = {"model": folder / "model", "curve": folder / "curve.tsv"}
    return run(train, {"tokens": tokens, **best}, outputs, settings)


@pytest.fixture(scope="module")
def tokens(tmp_path_factory):
    return tokenized(tmp_path_factory.mktemp("atlas"))


@pytest.fixture(scope="module")
def model(tokens):
    train_in(tokens.parent, tokens)
    return tokens.parent / "model"


def test_tokens_are_a_hugging_face_dataset(tokens):
    dataset, ours = datasets.load_from_disk(tokens).to_dict(), read_tokens(tokens)
    assert dataset["input_ids"] == [row[row > 0].tolist() for row in ours.ids]
    assert dataset["kept"] == ours.kept.tolist() == [False] + [True] * 59
    assert ours.vocabulary.genes == GENES[:-1]
    shares = np.where(COUNTS, COUNTS / COUNTS.sum(axis=1, keepdims=True), np.nan)
    np.testing.assert_array_equal(ours.vocabulary.medians, np.nanmedian(shares[1:, :-1], axis=0))


def test_the_saved_model_is_a_stock_one_with_tied_embeddings(model):
    loaded, report = BertForMaskedLM.from_pretrained(model, output_loading_info=True)
    assert not any(report.values())
    assert loaded.get_output_embeddings().weight is loaded.get_input_embeddings().weight


@pytest.mark.parametrize("seed", [0, 1])
def test_a_killed_job_resumes_only_with_the_same_settings(tokens, model, tmp_path, seed):
    learn_from = Trainer.learn_from

    def die_in_second_epoch(trainer, cells):
        if trainer.step == 4:
            raise KeyboardInterrupt
        learn_from(trainer, cells)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Trainer, "learn_from", die_in_second_epoch)
        with pytest.raises(KeyboardInterrupt):
            train_in(tmp_path, tokens)
    printed = train_in(tmp_path, tokens, SETTINGS | {"seed": seed})
    assert ("resumes at step 3 of 9" in printed) == (seed == 0)
    weights = [
        (folder / "model.safetensors").read_bytes() for folder in (model, tmp_path / "model")
    ]
    assert (weights[0] == weights[1]) == (seed == 0)
    assert not any((tmp_path / "resume").iterdir())


def test_new_cells_get_the_trained_models_tokens(tokens, model, tmp_path):
    counts = np.column_stack([COUNTS[:9, ::-1], np.full(9, 7)])
    new = tokenized(tmp_path, counts, [*GENES[::-1], "novel"], pretrained=model)
    old_ids, new_ids = read_tokens(tokens).ids[:9], read_tokens(new).ids
    # Another total can reorder genes whose scores tie, by rounding.
    assert np.mean(old_ids == new_ids) > 0.95
    coverage = read_table(tmp_path / "coverage.tsv").set_index("metric")["value"]
    assert coverage["share_of_expressed_genes_outside"] == pytest.approx(2 / 31)
    outside = counts[:, [0, -1]].sum() / counts.sum()
    assert coverage["share_of_counts_outside"] == pytest.approx(outside)


def test_an_unusable_pretrained_model_is_named(tokens, model, tmp_path):
    with pytest.raises(InputError, match="no gene in the counts"):
        tokenized(tmp_path / "a", genes=[f"other{n}" for n in range(30)], pretrained=model)
    with pytest.raises(InputError, match=r"has no config\.json"):
        tokenized(tmp_path / "b", pretrained=tokens)
    for file in model.iterdir():
        (tmp_path / file.name).write_bytes(file.read_bytes())
    (tmp_path / "embryome.json").write_text('{"format_version": 2}')
    with pytest.raises(InputError, match="format_version is 2"):
        tokenized(tmp_path / "c", pretrained=tmp_path)


def test_an_unknown_gene_to_mask_gets_a_suggestion(tokens):
    with pytest.raises(InputError, match="Did you mean 'SEPT2'"):
        run(check_masked_genes, {"tokens": tokens}, {}, {"mask": {"genes": ["NA", "sept2"]}})


def test_the_search_prunes_and_finds_a_planted_optimum():
    def losses(values):
        error = abs(np.log10(values["learning_rate"]) + 2)
        return [np.nan] if values["learning_rate"] > 0.3 else [error + 2, error + 1, error]

    trials = []
    for _ in range(25):
        trials.append(next_trial(trials, search_space(SPACE), losses, seed=0))
    assert best_trial(trials).values["learning_rate"] == pytest.approx(0.01, rel=0.3)
    assert any(len(trial.losses) < 3 and np.isfinite(trial.losses[0]) for trial in trials)


def test_a_search_carries_on_and_its_best_trial_feeds_training(tokens, tmp_path):
    def search_in(folder, trials):
        (folder / "search").mkdir(parents=True, exist_ok=True)
        outputs = {"trials": folder / "trials.tsv", "best": folder / "search" / "best.json"}
        options = {"trials": trials, "epochs": 1, "cells": 40, "space": SPACE}
        return run(search, {"tokens": tokens}, outputs, SETTINGS | {"search": options})

    search_in(tmp_path / "whole", 3)
    search_in(tmp_path, 2)
    assert search_in(tmp_path, 3).count("Trial") == 1
    table = read_table(tmp_path / "trials.tsv")
    pd.testing.assert_frame_equal(table, read_table(tmp_path / "whole" / "trials.tsv"))
    train_in(tmp_path, tokens, best=tmp_path / "search" / "best.json")
    best = table.loc[table["validation_loss"].idxmin()]
    used = json.loads((tmp_path / "model" / "training.json").read_text())
    assert used["training"]["learning_rate"] == best["learning_rate"]
    assert used["model"]["feed_forward"] == best["width"] * best["feed_forward_ratio"]
