"""Real C. elegans embryo neurons, from counts to figures."""

import anndata
import numpy as np
import pytest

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
    }


@pytest.fixture(scope="module")
def results(snakemake, dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("worm")
    snakemake(folder, config={"datasets": {"worm": dataset}})
    return folder / "results" / "worm"


def test_every_figure_that_its_columns_allow_is_built(results):
    built = {path.stem for path in (results / "figures").glob("*.pdf")}
    assert built >= {"fig1", "fig3", "fig4", "fig4_controls", "fig5", "figS5", "training"}
    assert "fig2" not in built
    assert "Figure 2" in (results / "skipped.tsv").read_text()


def test_the_model_is_a_nat_below_gene_frequencies(results):
    quality = read_table(results / "tables" / "model_quality.tsv").set_index("metric")["value"]
    assert quality["frequency_baseline_loss"] == pytest.approx(8.30, abs=0.05)
    assert quality["validation_loss"] <= quality["frequency_baseline_loss"] - 1.0
    assert quality["rank_baseline_loss"] < quality["frequency_baseline_loss"] - 1.0
    assert quality["swapped_context_loss"] > quality["validation_loss"]


def test_every_cell_is_embedded_in_input_order(results, dataset):
    embedded = anndata.read_h5ad(results / "cell_embeddings.h5ad")
    assert embedded.obs_names.tolist() == anndata.read_h5ad(dataset["counts"]).obs_names.tolist()
    assert np.isfinite(embedded.obsm["X_zebraformer"]).all()
    assert embedded.obs["stage"].cat.categories.tolist() == list(STAGES)


def test_the_stages_networks_share_their_genes(results):
    networks = [read_table(results / "networks" / f"{stage}.tsv") for stage in STAGES]
    for edges in networks:
        assert set(edges["source"]) == set(networks[0]["source"]) >= set(edges["target"])
        assert set(edges["source"].value_counts()) == {5}
        assert not (edges["source"] == edges["target"]).any()


def test_perturbations_grow_with_their_size_and_hub_controls_match(results):
    summary = read_table(results / "tables" / "perturbation.tsv")
    for _, rows in summary[summary["scheme"] == "random"].groupby("stage"):
        assert rows.sort_values("size")["impact"].is_monotonic_increasing
    hubs = summary[summary["scheme"] == "hub"]
    assert len(hubs) == 2 * len(STAGES)
    assert (hubs["control_degree"] / hubs["degree"]).between(0.8, 1.25).all()


def test_claims_that_the_batches_cannot_test_say_why(results):
    claims = read_table(results / "claims.tsv")
    assert claims["control"].notna().all()
    by_figure = claims.set_index(claims["claim"].str.partition(":")[0])
    # Only two batches hold more than a few early cells.
    for figure, reason in {
        "Fig. 1B": "gene_sets",
        "Fig. 2": "domain",
        "Fig. 4A": "2 embryo",
    }.items():
        assert set(by_figure.loc[figure, "verdict"]) == {"underpowered"}
        assert by_figure.loc[figure, "control"].str.contains(reason).all()
    assert by_figure.loc["Fig. 1C", ["observed", "low", "high"]].notna().all()


def test_a_rank_matched_control_masks_genes_of_like_impact(results):
    by_rank = read_table(results / "tables" / "perturbation_by_rank.tsv")
    assert set(by_rank["scheme"]) == {"hub", "multi_hit"}
    assert (by_rank["control_impact"] / by_rank["impact"]).between(0.5, 2).all()


def test_a_trained_model_serves_another_dataset(results, dataset, snakemake):
    edges = read_table(results / "networks" / "late.tsv")
    hub = edges["target"].value_counts().index[0]
    again = dataset | {"pretrained": str(results / "model"), "mask": {"genes": [hub]}}
    targets = ["results/again/embeddings/cells.npz", "results/again/tables/gene_shifts/late.tsv"]
    printed = snakemake(results.parents[1], *targets, config={"datasets": {"again": again}})
    assert "Training" not in printed
    assert "0.0% of the counts are outside" in printed
    ours, theirs = (
        np.load(folder / "embeddings" / "cells.npz")["embeddings"]
        for folder in (results, results.parent / "again")
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-5)
    shifts = read_table(results.parents[1] / targets[1])
    assert len(shifts) > 10
    assert shifts["shift"].is_monotonic_decreasing
    assert hub not in set(shifts["gene"])


def test_a_model_that_fails_the_gate_stops_the_run_and_is_kept(results, dataset, snakemake):
    weights = results / "model" / "model.safetensors"
    written = weights.stat().st_mtime_ns
    config = {"datasets": {"worm": dataset | {"gate": {"min_gain": 5}}}}
    printed = snakemake(results.parents[1], config=config, fails=True)
    assert "does not beat plain gene frequencies" in printed.rpartition("Error in rule")[2]
    assert "training.epochs" in printed
    assert weights.stat().st_mtime_ns == written
