"""From a model's embeddings to the similarity tables, against every pair taken one by one."""

import io
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
import torch

from embryome.model.architecture import Architecture, new_model
from embryome.model.encoder import Encoder
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from embryome.steps.atlas import gene_cosines, gene_similarity
from embryome.steps.job import Files, Job
from embryome.tables import read_table, write_table

GENES = ["NA", "001", *(f"g{index}" for index in range(18))]
FILTERS = {"min_embryos": 2, "more_cells_than": 2, "max_pooled_sd": 1, "min_genes": 1}


@pytest.fixture(scope="module")
def atlas():
    rng = np.random.default_rng(0)
    ids = np.array([rng.permutation(20)[:12] + FIRST_GENE for _ in range(240)], np.int32)
    ids[np.arange(12) >= rng.integers(4, 13, (240, 1))] = 0
    order = rng.integers(2, size=240)
    cells = pd.DataFrame(
        {
            "time": np.array(["010", "> 650"])[order],
            "time_order": order,
            "embryo": rng.choice(["NA", "01", "1"], 240),
            "domain": rng.choice(["skin", "NA", None], 240),
            "cell_type": rng.choice(["a", "b"], 240),
        }
    )
    tokens = Tokens(ids, rng.random(240) < 0.9, Vocabulary(GENES, np.ones(20)))
    model = new_model(Architecture(8, 2, 2, 16), vocabulary_size=22, max_tokens=12, seed=0)
    return cells, tokens, model.eval()


def run_steps(atlas, folder, monkeypatch, *, jobs=1, memory_gb=1, **filters):
    cells, tokens, model = atlas
    monkeypatch.setattr(gene_cosines, "load_encoder", lambda job: Encoder.of(model))
    monkeypatch.setattr(gene_cosines, "read_tokens", lambda path: tokens)
    inputs = {"cells": str(folder / "cells.tsv"), "tokens": "tokens"}
    write_table(cells, inputs["cells"])
    parts = [str(folder / f"{part}.parquet") for part in range(jobs)]
    settings = {"similarity": {"jobs": jobs, "memory_gb": memory_gb}}
    for part, path in enumerate(parts):
        gene_cosines.run(Job("", Files(inputs), Files({"cosines": path}), {"part": part}, settings))

    outputs = {name: str(folder / name) for name in ("summary", "by_time", "by_group")}
    files = Files(inputs | {"cosines": parts}), Files(outputs)
    job = Job("", *files, settings={"similarity": FILTERS | filters}, console=io.StringIO())
    gene_similarity.run(job)
    return {name: read_table(path) for name, path in outputs.items()}, job.console.getvalue()


@pytest.fixture(scope="module")
def brute_force(atlas):
    cells, tokens, model = atlas
    groups = defaultdict(lambda: defaultdict(list))
    for cell in cells[tokens.kept].itertuples():
        ids = tokens.ids[cell.Index, : tokens.lengths[cell.Index]]
        with torch.no_grad():
            layers = model(torch.tensor(ids[None]).long(), output_hidden_states=True).hidden_states
        for gene, vector in zip(tokens.vocabulary.names(ids), layers[-2][0].double(), strict=True):
            for level in gene_cosines.LEVELS:
                if pd.notna(name := getattr(cell, level)):
                    groups[level, name, cell.time, gene][cell.embryo].append(vector / vector.norm())

    expected = {}
    for key, embryos in groups.items():
        units = [torch.stack(rows).numpy() for rows in embryos.values() if len(rows) > 1]
        sizes = [len(rows) for rows in units]
        if len(units) >= 2 and np.mean(sizes) > 2:
            pairs = [(rows @ rows.T)[np.triu_indices(len(rows), 1)] for rows in units]
            mean = np.average([cosines.mean() for cosines in pairs], weights=sizes)
            squares = [np.mean((cosines - mean) ** 2) for cosines in pairs]
            expected[key] = [mean, np.sqrt(np.average(squares, weights=sizes))]
    return expected


@pytest.mark.parametrize(("jobs", "memory_gb"), [(1, 1), (3, 2e-6)])
def test_streamed_similarity_equals_brute_force(
    atlas, brute_force, tmp_path, monkeypatch, jobs, memory_gb
):
    tables, console = run_steps(atlas, tmp_path, monkeypatch, jobs=jobs, memory_gb=memory_gb)
    whole = tables["by_time"].assign(level="time", name=tables["by_time"]["time"])
    found = pd.concat([whole[whole["status"] == "kept"], tables["by_group"]])
    found = found.set_index(["level", "name", "time", "gene"])[["similarity", "pooled_sd"]]
    assert sorted(found.index) == sorted(brute_force)
    np.testing.assert_allclose(found.loc[list(brute_force)], list(brute_force.values()), atol=1e-6)

    medians = tables["summary"].set_index(["level", "name", "time"])["median"].sort_index()
    assert medians.tolist() == pytest.approx(found.groupby(level=[0, 1, 2])["similarity"].median())
    assert not console


def test_filters_that_remove_every_gene_are_reported(atlas, tmp_path, monkeypatch):
    tables, console = run_steps(atlas, tmp_path, monkeypatch, max_pooled_sd=1e-9)
    assert tables["summary"]["median"].isna().all()
    assert "max_pooled_sd 40" in console
