"""What the default task, its rival and its gate make of planted counts, noise and odd atlases."""

import numpy as np
import pytest
import torch
from scipy import stats
from scipy.sparse import csr_matrix
from sklearn.neighbors import kneighbors_graph

import embryome as em
from embryome.model import fitting
from embryome.model.dealing import deal
from embryome.model.gate import beats_frequencies
from embryome.model.hidden_molecules import hidden_losses
from embryome.model.low_rank import fit_baselines
from model_settings import tiny_settings
from planted_counts import planted_counts

SECTIONS = ("device", "qc", "tokens", "model", "training")


@pytest.fixture(autouse=True)
def brief_last_block(monkeypatch):
    monkeypatch.setattr(fitting, "LAST_BLOCK_CELLS", 20)


def trained(adata, batch=None, **training):
    settings = tiny_settings(**{"batch_size": 64} | training)
    chosen = {key: settings[key] for key in SECTIONS}
    return em.train(adata, **chosen, columns={"batch": batch}, gate={"min_gain": None})


def alike_neighbours(embeddings, labels):
    cells, neighbours = kneighbors_graph(embeddings, 15, metric="cosine").nonzero()
    return np.mean(labels.to_numpy()[cells] == labels.to_numpy()[neighbours])


@pytest.mark.parametrize("types", [0.8, 0])
def test_the_rival_beats_frequencies_only_if_there_are_types(types):
    counts, rng = planted_counts(1500, types=types, depths=0).X, np.random.default_rng(0)
    counts.data[counts.indices < 2] = 0  # these columns stand for the two tokens that are no gene
    counts.eliminate_zeros()
    baselines = fit_baselines(counts, np.arange(500), rng=rng)
    seen, hidden = deal(counts[500:], rng)
    frequencies, low_rank = (
        hidden_losses(torch.tensor(baseline.logits(seen)), hidden) for baseline in baselines
    )
    gains = frequencies - low_rank
    assert (gains.mean() > 2 * gains.std() / np.sqrt(len(gains))) == bool(types)


def test_knowing_each_cells_true_depth_gains_little_over_the_frequencies():
    rng = np.random.default_rng(0)
    rates = np.outer(rng.lognormal(1, 0.7, 3000), np.pad(rng.lognormal(size=80), (2, 0)))
    counts = csr_matrix(rng.poisson(rates))
    baseline = fit_baselines(counts, np.arange(2000), rng=rng).frequencies
    seen, hidden = deal(counts[2000:], rng)
    grid, possible = np.geomspace(1e-4, 500, 400), np.arange(1000)
    mean_logs = stats.poisson.pmf(possible, grid[:, None]) @ np.log1p(possible)
    expected = np.interp(rates[2000:] / 2, grid, mean_logs)
    best, by_depth, plain = (
        hidden_losses(torch.tensor(logits), hidden).mean()
        for logits in (np.log(expected), baseline.logits(seen), np.log([baseline.shares] * 1000))
    )
    assert by_depth < plain
    assert by_depth - best < (plain - best) / 4


@pytest.mark.parametrize(("mean", "depths"), [(10, 0), (3, 0.7)])
def test_the_gate_refuses_a_model_of_pure_noise(mean, depths):
    model = trained(
        planted_counts(1000, types=0, mean=mean, depths=depths), epochs=12, held_out=0.3
    )
    assert not beats_frequencies(model.quality, min_gain=0)


def test_naming_the_batches_mixes_them_and_keeps_the_types_apart():
    adata, mixing = planted_counts(600, batches=0.6, mean=2), {}
    for column in (None, "batch"):
        model = trained(adata, column, epochs=20, max_tokens=48)
        embeddings = model.embed(adata)
        assert beats_frequencies(model.quality, min_gain=0)
        assert alike_neighbours(embeddings, adata.obs["type"]) > 0.9
        mixing[column] = alike_neighbours(embeddings, adata.obs["batch"]) - 0.5
    assert mixing["batch"] < mixing[None] / 2


def test_batches_alone_do_not_pass_the_gate_once_they_are_named():
    adata = planted_counts(600, types=0, batches=0.6, depths=0)
    assert beats_frequencies(trained(adata, epochs=6).quality, min_gain=0)
    assert not beats_frequencies(trained(adata, "batch", epochs=6).quality, min_gain=0)


def test_a_batch_column_that_is_not_there_is_named():
    with pytest.raises(em.InputError, match=r"'bach'.*`columns\.batch`.*batch"):
        trained(planted_counts(20), "bach")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "shape",
    [
        {"cells": 20},
        {"cells": 4},
        {"cells": 60, "genes": 5},
        {"cells": 60, "genes": 1},
        {"cells": 60, "mean": 0.02},
        {"cells": 60, "mean": 3e6},
    ],
    ids=str,
)
def test_an_odd_atlas_with_a_batch_of_one_cell_gets_finite_answers(shape):
    adata = planted_counts(**shape)
    adata.obs["batch"] = ["alone", None, *["rest"] * (adata.n_obs - 2)]
    model = trained(adata, "batch", epochs=1)
    assert np.isfinite(model.quality).all()
    assert np.isfinite(model.curve).all(axis=None)
    is_finite = np.isfinite(model.embed(adata)).all(axis=1)
    np.testing.assert_array_equal(is_finite, adata.X.getnnz(axis=1) > 0)
