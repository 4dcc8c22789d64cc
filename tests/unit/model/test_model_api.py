"""`train`, `load` and the model that they give, on a simulated atlas."""

import json

import numpy as np
import pandas as pd
import pytest
import torch
import yaml

import embryome as em
from embryome.model.neighbours import neighbour_accuracy
from embryome.model.quality import cell_losses
from tiny_atlas import SETTINGS, tiny_atlas, tiny_model

BRIEF = SETTINGS | {"training": {"epochs": 1, "learning_rate": 1e-9}}


@pytest.fixture(scope="module")
def embeddings():
    return tiny_model().embed(tiny_atlas())


def test_training_repeats_itself_and_leaves_the_caller_alone(embeddings):
    adata = tiny_atlas().copy()
    adata.layers["counts"], adata.X = adata.X, adata.X.log1p()
    before, threads = adata.copy(), torch.get_num_threads()
    state = torch.manual_seed(5).get_state()
    with torch.no_grad():
        model = em.train(adata, **SETTINGS, layer="counts")
    np.testing.assert_array_equal(model.embed(adata), embeddings)
    assert torch.equal(torch.get_rng_state(), state)
    assert torch.get_num_threads() == threads
    assert (adata.layers["counts"] != before.layers["counts"]).nnz == 0
    pd.testing.assert_frame_equal(adata.obs, before.obs)
    pd.testing.assert_frame_equal(adata.var, before.var)
    assert model.curve["epoch"].tolist() == [1, 2, 3, 4]


def test_normalised_values_and_foreign_genes_are_refused():
    logs, foreign = tiny_atlas().copy(), tiny_atlas()[:5].copy()
    logs.X, foreign.var_names = logs.X.log1p(), "x" + foreign.var_names
    for use in (tiny_model().embed, tiny_model().tokenize, lambda a: em.train(a, **SETTINGS)):
        with pytest.raises(em.InputError, match="as normalised data does"):
            use(logs)
    with pytest.raises(em.InputError, match="no gene in the counts"):
        tiny_model().embed(foreign)


def test_an_embedding_depends_on_no_other_cell_and_no_order_of_genes(embeddings):
    for cells in ([7], [900, 3, 41]):
        found = tiny_model().embed(tiny_atlas()[cells].copy()[:, ::-1])
        np.testing.assert_allclose(found, embeddings[cells], atol=1e-5)


def test_cells_that_fail_qc_are_marked_and_an_empty_one_has_no_embedding():
    adata = tiny_atlas().copy()
    adata.X = counts = adata.X.toarray()
    counts[0] = 0
    is_damaged = counts[:, adata.var["mt"]].sum(axis=1) > 0.15 * counts.sum(axis=1)
    assert is_damaged.any()
    expected = ((counts > 0).sum(axis=1) >= 100) & ~is_damaged
    np.testing.assert_array_equal(tiny_model().tokenize(adata).kept, expected)
    assert np.isnan(tiny_model().embed(adata[:2])).all(axis=1).tolist() == [True, False]


def test_the_gate_refuses_a_model_that_learned_nothing():
    with pytest.raises(em.InputError, match="does not beat plain gene frequencies"):
        em.train(tiny_atlas(), **BRIEF)
    model = em.train(tiny_atlas(), **BRIEF, gate={"min_gain": None})
    assert model.quality["gain_over_frequencies"] < 2 * model.quality["gain_standard_error"]


def test_a_saved_model_is_the_same_model(embeddings, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    tiny_model().save(tmp_path)
    em.load(tmp_path).save(str(tmp_path))
    loaded = em.load(str(tmp_path), device="cpu")
    assert loaded.settings == tiny_model().settings
    np.testing.assert_array_equal(loaded.embed(tiny_atlas()), embeddings)
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_saving_replaces_no_file_that_is_not_a_models(tmp_path):
    (tmp_path / "config.json").write_text("mine")
    for place in (tmp_path, tmp_path / "config.json"):
        with pytest.raises(em.InputError, match="Choose another"):
            tiny_model().save(place)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_runs_model_follows_that_runs_gate_and_settings(tmp_path):
    tiny_model().save(tmp_path / "model")
    (tmp_path / "gate").mkdir()
    (tmp_path / "gate/verdict.json").write_text(json.dumps({"passed": False, "message": "Noise."}))
    latest = tiny_model().settings | {"inference": {"mixed_precision": True}}
    (tmp_path / "settings.yaml").write_text(yaml.safe_dump({"settings": latest}))
    with pytest.raises(em.InputError, match="Noise"):
        em.load(tmp_path / "model")
    model = em.load(tmp_path / "model", gate={"min_gain": None})
    assert model.settings["inference"] == {"mixed_precision": True}


def test_the_losses_of_held_out_cells_add_up_to_the_models():
    model, cells = tiny_model(), tiny_atlas().obs.rename_axis("cell").reset_index()
    table = cell_losses(model.encoder(), model.tokenize(tiny_atlas()), cells, model.settings)
    assert table["cell"].is_unique
    assert set(table["set"]) == {"held out", "training"}
    held_out = table[table["set"] == "held out"]
    mean = np.average(held_out["validation_loss"], weights=held_out["tokens"])
    assert mean == pytest.approx(model.quality["validation_loss"])


def test_neighbours_tell_planted_labels_from_noise():
    adata, rng = tiny_atlas(), np.random.default_rng(0)
    planted = pd.get_dummies(adata.obs["time"]).to_numpy(float)
    table = neighbour_accuracy(
        {"planted": planted, "noise": rng.normal(size=planted.shape)},
        lambda chosen: adata.X[chosen],
        adata.obs[["time", "embryo"]],
        np.arange(adata.n_obs) % 2 == 0,
        accuracy_cells=500,
        neighbours=3,
        resamples=50,
        seed=0,
    )
    found = table[table["held_out"] == "random fifth"].set_index("method")
    assert found["cells"].tolist() == [500] * 3
    assert found["accuracy"]["planted"] == 1
    assert found["accuracy"]["noise"] < 0.25 < found["accuracy"]["PCA"]
    np.testing.assert_allclose(found["trained_lead"], 1 - found["accuracy"], atol=1e-12)
