"""Real C. elegans embryo neurons, from counts to figures."""

import anndata
import numpy as np
import pandas as pd
import pytest
import torch
from transformers import BertForMaskedLM

import embryome as em
from embryome.tables import read_table

STAGES = {
    "early": ["210-270", "270-330"],
    "middle": ["330-390", "390-450"],
    "late": ["450-510", "510-580", "580-650", "> 650"],
}


@pytest.fixture(scope="module")
def dataset(shared):
    return {
        "kind": "atlas",
        "counts": str(shared / "data" / "worm" / "worm_embryo.h5ad"),
        "preset": "small",
        "columns": {"time": "embryo.time.bin", "embryo": "batch", "cell_type": "cell.type"},
        "stages": STAGES,
        "controls": {"training_seeds": []},  # the example has the default, which trains twice more
    }


@pytest.fixture(scope="module")
def results(snakemake, dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worm")
    snakemake(folder, config={"datasets": {"worm": dataset}})
    return folder / "results" / "worm"


@pytest.fixture(scope="module")
def worm(dataset):
    return anndata.read_h5ad(dataset["counts"])


@pytest.fixture(scope="module")
def model(results):
    return em.load(results / "model")


def test_every_figure_that_its_columns_allow_is_built(results):
    built = {path.stem for path in (results / "figures").glob("*.pdf")}
    assert built >= {"fig1", "fig3", "fig4", "fig4_controls", "fig5", "figS5", "training"}
    assert "fig2" not in built
    assert "Figure 2" in (results / "skipped.tsv").read_text()


def test_the_model_beats_a_low_rank_model_which_beats_gene_frequencies(results):
    quality = read_table(results / "tables" / "model_quality.tsv").set_index("metric")["value"]
    losses = quality[["validation_loss", "low_rank_baseline_loss", "frequency_baseline_loss"]]
    assert losses.is_monotonic_increasing
    assert quality["lead_over_rival"] > 2 * quality["lead_standard_error"]


def test_every_cell_is_embedded_in_input_order(results, worm):
    embedded = anndata.read_h5ad(results / "cell_embeddings.h5ad")
    assert embedded.obs_names.tolist() == worm.obs_names.tolist()
    assert np.isfinite(embedded.obsm["X_zebraformer"]).all()
    assert embedded.obs["stage"].cat.categories.tolist() == list(STAGES)


def test_python_trains_and_embeds_as_the_workflow_does(results, worm, model):
    expected = anndata.read_h5ad(results / "cell_embeddings.h5ad")
    trained = em.train(worm, preset="small")
    for each in (trained, model):
        np.testing.assert_allclose(each.embed(worm), expected.obsm["X_zebraformer"], atol=1e-6)
    pd.testing.assert_series_equal(trained.quality, model.quality, rtol=1e-6)
    np.testing.assert_array_equal(model.tokenize(worm).kept, expected.obs["kept"])


def test_python_gives_the_workflows_network(results, worm, model):
    expected = read_table(results / "networks" / "late.tsv")
    late = worm[worm.obs["embryo.time.bin"].isin(STAGES["late"])]
    edges = em.network(late, model, stability=True, columns={"embryo": "batch"})
    pd.testing.assert_frame_equal(edges, expected, check_dtype=False, rtol=1e-6)


def test_a_model_in_the_first_stored_format_opens(shared):
    model = em.load(shared / "reference" / "model-v1")
    genes = pd.DataFrame(index=pd.Index(model.vocabulary.genes, dtype=object))
    cells = anndata.AnnData(np.random.default_rng(0).poisson(1, (4, len(genes))), var=genes)
    stock = BertForMaskedLM.from_pretrained(shared / "reference" / "model-v1")
    ids = torch.from_numpy(model.tokenize(cells).ids)
    hidden = stock.bert(ids, output_hidden_states=True).hidden_states[-2].detach()
    np.testing.assert_allclose(model.embed(cells), hidden.mean(dim=1), atol=1e-5)


def test_a_stages_network_holds_its_own_genes(results):
    own, shared = (
        set(read_table(results / path)["source"])
        for path in ("networks/late.tsv", "topology/late/edges.tsv")
    )
    assert own > shared
    assert read_table(results / "tables" / "hubs.tsv")["cells"].min() >= 20


def test_the_stages_are_compared_on_the_same_genes(results):
    networks = [read_table(results / "topology" / stage / "edges.tsv") for stage in STAGES]
    for edges in networks:
        assert set(edges["source"]) == set(networks[0]["source"]) >= set(edges["target"])
        assert set(edges["source"].value_counts()) == {5}
        assert not (edges["source"] == edges["target"]).any()


def test_perturbations_grow_with_their_size_and_hub_controls_match(results):
    summary = read_table(results / "tables" / "perturbation.tsv")
    # Over cells, because some batches have only one or two at the early stage.
    embryos = read_table(results / "tables" / "perturbation_embryos.tsv")
    random = embryos.query("scheme == 'random'").eval("total = impact * n_cells")
    for _, rows in random.groupby("stage"):
        sums = rows.groupby("size")[["total", "n_cells"]].sum()
        assert (sums["total"] / sums["n_cells"]).is_monotonic_increasing
    hubs = summary[summary["scheme"] == "hub"]
    assert len(hubs) == 2 * len(STAGES)
    assert (hubs["control_degree"] / hubs["degree"]).between(0.8, 1.25).all()


def test_claims_that_the_batches_cannot_test_say_why(results):
    claims = read_table(results / "claims.tsv")
    assert claims["control"].notna().all()
    by_figure = claims.set_index(claims["claim"].str.partition(":")[0])
    for figure, reason in {"Fig. 1B": "gene_sets", "Fig. 2": "domain"}.items():
        assert set(by_figure.loc[figure, "verdict"]) == {"not tested"}
        assert by_figure.loc[figure, "control"].str.contains(reason).all()
    # Only two batches hold more than a few early cells.
    assert set(by_figure.loc["Fig. 4A", "verdict"]) == {"underpowered"}
    assert by_figure.loc["Fig. 4A", "to_settle"].str.contains("in place of 2").all()
    assert "training_seeds" in by_figure.loc["Fig. 1C", "to_settle"]
    assert by_figure.loc["Fig. 1C", ["observed", "low", "high"]].notna().all()


def test_a_rank_matched_control_masks_genes_of_like_impact(results):
    by_rank = read_table(results / "tables" / "perturbation_by_rank.tsv")
    assert set(by_rank["scheme"]) == {"hub", "multi_hit"}
    # Several genes of one programme push a cell the same way, so only single ones should match.
    single = by_rank[by_rank["size"] == 1]
    assert len(single) == len(STAGES)
    assert (single["control_impact"] / single["impact"]).between(0.5, 2).all()


@pytest.fixture(scope="module")
def reused(results, dataset, snakemake):
    """A second dataset that takes the model and masks a hub: its console, hub and shifts."""
    edges = read_table(results / "networks" / "late.tsv")
    hub = edges["target"].value_counts().index[0]
    again = dataset | {"pretrained": str(results / "model"), "mask": {"genes": [hub]}}
    targets = ["results/again/embeddings/cells.npz", "results/again/tables/gene_shifts/late.tsv"]
    printed = snakemake(results.parents[1], *targets, config={"datasets": {"again": again}})
    return printed, hub, read_table(results.parents[1] / targets[1])


def test_a_trained_model_serves_another_dataset(results, reused):
    printed, hub, shifts = reused
    assert "Training" not in printed
    assert "0.0% of the counts are outside" in printed
    ours, theirs = (
        np.load(folder / "embeddings" / "cells.npz")["embeddings"]
        for folder in (results, results.parent / "again")
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    assert len(shifts) > 10
    assert shifts["excess"].is_monotonic_decreasing
    assert hub not in set(shifts["gene"])


def test_python_gives_the_workflows_knockout(reused, dataset, worm, model):
    _, hub, shifts = reused
    effects = em.knockout(worm, hub, model, stage="late", columns=dataset["columns"], stages=STAGES)
    expected = shifts.set_index("gene").sort_index()
    columns = ["effect", "low", "high", "fdr", "n_cells"]
    found = effects.query("n_cells >= 10").set_index("gene").sort_index()[columns]
    pd.testing.assert_frame_equal(found, expected[columns], check_dtype=False, rtol=1e-6, atol=1e-9)


def test_a_model_that_fails_the_gate_stops_the_run_and_is_kept(results, dataset, snakemake):
    weights = results / "model" / "model.safetensors"
    written = weights.stat().st_mtime_ns
    config = {"datasets": {"worm": dataset | {"gate": {"min_gain": 5}}}}
    printed = snakemake(results.parents[1], config=config, fails=True)
    assert "does not beat plain gene frequencies" in printed.rpartition("Error in rule")[2]
    assert "training.epochs" in printed
    assert "results/worm/figures/training.png" in printed
    with pytest.raises(em.InputError, match="does not beat plain gene frequencies"):
        em.load(results / "model")
    assert weights.stat().st_mtime_ns == written
