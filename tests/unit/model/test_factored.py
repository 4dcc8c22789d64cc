"""The default model in two factors, against every token passed through its first block."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse

from embryome.atlas.perturbation import impact
from embryome.atlas.similarity import gene_cosines
from embryome.atlas.similarity.factored_moments import squared_cosine_features
from embryome.model import embeddings
from embryome.model.encoder import Encoder
from embryome.model.factored import has_factors
from embryome.model.fitting import complete_bert, new_trainer
from embryome.model.levels import leading_tokens
from embryome.store.model import Bert
from model_settings import tiny_settings


@pytest.fixture(scope="module", params=["trained", "untrained"])
def encoder(request, molecules):
    trainer = new_trainer(molecules, tiny_settings())
    if request.param == "trained":
        list(trainer.steps())
    complete_bert(trainer)
    return Bert.of(trainer.model).encoder(device="cpu")


@pytest.fixture
def both_ways(monkeypatch, encoder):
    def answers(module, work):
        assert has_factors(encoder)
        quick = work()
        monkeypatch.setattr(module, "has_factors", lambda encoder: False)
        return quick, work()

    return answers


def test_a_model_whose_first_block_mixes_the_halves_has_none(stock_by_level, stock):
    assert not has_factors(Encoder.of(stock_by_level))
    assert not has_factors(Encoder.of(stock))


def test_cell_embeddings_agree(both_ways, encoder, molecules):
    ids = molecules.ids.copy()
    ids[3], ids[4, 1:] = 0, 0
    found = both_ways(
        embeddings, lambda: embeddings.cell_embeddings(encoder, ids, levels=molecules.levels)
    )
    np.testing.assert_allclose(*found, atol=1e-3)
    assert np.isnan(found[0]).any(axis=1).nonzero()[0].tolist() == [3]


def test_impacts_agree_for_trials_in_any_order(both_ways, encoder, molecules):
    rng = np.random.default_rng(0)
    cells = rng.integers(30, size=100)
    masks = [rng.permutation(molecules.lengths[cell])[: 1 + cell % 3] for cell in cells]
    trials = encoder, molecules.ids, cells, masks
    found = both_ways(impact, lambda: impact.impacts(*trials, levels=molecules.levels))
    np.testing.assert_allclose(*found, rtol=1e-2)


def test_gene_cosines_agree_beyond_the_tokens_and_without_counts(both_ways, encoder, molecules):
    rng, weights = np.random.default_rng(0), molecules.vocabulary.weight_of_token
    ids, levels = leading_tokens(molecules.counts, weights, length=12, max_tokens=12)
    some = sparse.csr_matrix(molecules.counts.multiply(rng.random((len(ids), 1)) < 0.8))
    some.eliminate_zeros()
    tokens = replace(molecules, ids=ids, levels=levels, molecules=some)
    labels = {"embryo": rng.choice(["a", "b"], 200), "domain": rng.choice([*"uvwxyz", None], 200)}
    cells = pd.DataFrame(labels | {"time": "t", "time_order": 0})

    def table():
        (found,) = gene_cosines.gene_cosines(encoder, tokens, cells, memory_gb=1, jobs=1)
        found = found.set_index(["embryo", "level", "name", "gene"]).sort_index()
        return found.assign(variance=found["variance"] ** 0.5)

    pd.testing.assert_frame_equal(*both_ways(gene_cosines, table), atol=1e-3, check_dtype=False)


@pytest.mark.parametrize(("cells", "width"), [(5, 6), (100, 16), (40, 6), (40, 7)])
def test_the_features_multiply_to_the_squared_cosines(cells, width):
    units = torch.from_numpy(np.random.default_rng(0).normal(size=(cells, width))).float()
    units[1] = units[0]
    units = torch.nn.functional.normalize(units)
    features = torch.cat(list(squared_cosine_features(units)), dim=1)
    torch.testing.assert_close(features @ features.T, (units @ units.T).square())
