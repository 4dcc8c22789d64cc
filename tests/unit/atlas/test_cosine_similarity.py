import itertools

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from embryome.atlas.similarity.cell_similarity import cell_cosines
from embryome.atlas.similarity.gene_cosines import grouped_moments, plan_shards
from embryome.atlas.similarity.gene_similarity import filter_status, summarise_genes
from embryome.atlas.similarity.pooling import pool_embryos


def all_cosines(vectors):
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return (units @ units.T)[np.triu_indices(len(units), 1)]


@given(st.integers(1, 300), st.integers(2, 12), st.integers(1, 20), st.integers(0, 99))
def test_moments_equal_those_of_all_pairs(rows, width, n_keys, seed):
    rng = np.random.default_rng(seed)
    vectors, keys = rng.normal(0.5, 1, (rows, width)), rng.integers(-1, n_keys, rows)
    units = torch.nn.functional.normalize(torch.from_numpy(vectors), dim=1)
    found = grouped_moments(units, keys)
    assert found[0].tolist() == sorted(set(keys) - {-1})
    for key, size, mean, variance in zip(*found, strict=True):
        cosines = all_cosines(vectors[keys == key])
        expected = (cosines.mean(), cosines.var()) if size > 1 else (np.nan, np.nan)
        assert size == (keys == key).sum()
        assert (mean, variance) == pytest.approx(expected, abs=1e-12, nan_ok=True)


def test_single_precision_holds_where_cosines_crowd_near_one():
    vectors = np.random.default_rng(0).normal(1, 0.01, (3000, 64))
    units = torch.nn.functional.normalize(torch.from_numpy(vectors).float(), dim=1)
    _, _, (mean,), (variance,) = grouped_moments(units, np.zeros(3000, int))
    cosines = all_cosines(vectors)
    assert cosines.std() < 2e-5
    assert mean == pytest.approx(cosines.mean(), abs=1e-7)
    assert np.sqrt(variance) == pytest.approx(cosines.std(), rel=1e-3)


@given(st.lists(st.integers(0, 50), min_size=1, max_size=40), st.integers(1, 200))
def test_shards_are_bounded(occurrences, max_rows):
    shards = plan_shards(np.array(occurrences), max_rows=max_rows)
    assert np.bincount(shards, occurrences).max() < max_rows + max(*occurrences, 1)


def test_pooled_cell_similarity_equals_a_weighted_pool_of_all_pairs():
    rng = np.random.default_rng(0)
    embryos = np.repeat(["NA", "001", "c", "alone"], [5, 40, 12, 1])
    vectors = rng.normal(np.repeat([1, 2, 3, 4], [5, 40, 12, 1])[:, None], 1, (58, 8))
    labels = pd.DataFrame({"time": "t", "embryo": embryos}, index=np.arange(58)[::-1])
    pooled = pool_embryos(cell_cosines(vectors, labels), by=["time"]).iloc[0]

    pairs = {name: all_cosines(vectors[embryos == name]) for name in ("NA", "001", "c")}
    weights = np.concatenate(
        [np.full(len(c), (embryos == name).sum() / len(c)) for name, c in pairs.items()]
    )
    cosines = np.concatenate(list(pairs.values()))
    assert (pooled["embryos"], pooled["cells"]) == (3, 57)
    assert pooled["similarity"] == pytest.approx(np.average(cosines, weights=weights))
    assert pooled["pooled_sd"] ** 2 == pytest.approx(np.cov(cosines, aweights=weights, ddof=0))


def test_each_filter_acts_at_its_limit_and_is_counted():
    cases = {
        "two embryos": ([50, 50, 1], 0.01, "too_few_embryos"),
        "no pair": ([1], 0.01, "too_few_embryos"),
        "four cells": ([2, 4, 6], 0.01, "too_few_cells"),
        "just enough": ([2, 4, 7], 0.049, "kept"),
        "variable": ([9, 9, 9], 0.051, "too_variable"),
    }
    rows = itertools.chain.from_iterable(
        [("t", gene, n, 0.9, sd**2) for n in cells] for gene, (cells, sd, _) in cases.items()
    )
    per_embryo = pd.DataFrame(rows, columns=["time", "gene", "cells", "similarity", "variance"])
    pooled = pool_embryos(per_embryo, by=["time", "gene"])
    pooled["status"] = filter_status(pooled, min_embryos=3, more_cells_than=4, max_pooled_sd=0.05)
    assert pooled["status"].tolist() == [status for *_, status in cases.values()]

    summary = summarise_genes(pooled, by=["time"], min_genes=1).iloc[0]
    assert summary["genes":"kept"].tolist() == [5, 2, 1, 1, 1]
    assert summary["median"] == pytest.approx(0.9)
    assert summarise_genes(pooled, by=["time"], min_genes=2)["median"].isna().all()
