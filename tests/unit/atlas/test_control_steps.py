"""The controls' steps on a tiny simulated atlas, from counts to claims."""

import shutil

import anndata
import numpy as np
import pandas as pd
import pytest
from safetensors.numpy import load_file

from atlas_in_process import Atlas, atlas_settings
from embryome.atlas.networks import control_names as names
from embryome.errors import InputError
from embryome.figures import hourglass_controls
from embryome.store.tokens import read_tokens

DATASET = {
    "extends": "simulated-atlas",
    "simulate": {"cells": 600, "genes": 200, "depth": 3000, "depth_imbalance": 1},
    "qc": {"min_genes": 10, "max_mitochondrial_percent": 100},
    "tokens": {"max_tokens": 24},
    "model": {"width": 16, "feed_forward": 16},
    "training": {"epochs": 1, "batch_size": 64},
    "topology": {"starts": 2, "min_tail": 1000},
    "controls": {"draws": 5, "resamples": 100},
}


@pytest.fixture(scope="module")
def atlas(tmp_path_factory):
    atlas = Atlas(tmp_path_factory.mktemp("controls"), atlas_settings(DATASET))
    atlas.simulate()
    atlas.train()
    atlas.networks_as_in_the_paper()
    atlas.controls()
    return atlas


def with_controls(atlas, **changes):
    return {"controls": atlas.settings["controls"] | changes}


def test_every_stage_of_a_draw_has_the_same_depth_cells_and_embryos(atlas):
    sample, cells = np.load(atlas.folder / "sample.npz"), atlas.table("cells")
    design = atlas.table("design").iloc[0]
    assert set(np.add.reduceat(sample["data"], sample["indptr"][:-1])) == {design["depth"]}
    for draw in sample["balanced"]:
        for stage, rows in zip(atlas.settings["stages"], draw, strict=True):
            assert set(cells["stage"][rows]) == {stage}
            assert len(set(rows)) == design["cells_drawn"]
            sizes = cells["embryo"][rows].value_counts()
            assert (len(sizes), sizes.nunique()) == (design["embryos_drawn"], 1)
    is_deep = atlas.table("totals").eval(f"kept and total_counts >= {design['depth']}")
    np.testing.assert_array_equal(read_tokens(atlas.folder / "thinned").kept, is_deep)


def test_fish_numbered_at_each_time_point_are_drawn_as_those_with_names_of_their_own(atlas):
    obs = anndata.read_h5ad(atlas.folder / "source.h5ad").obs[["timepoint", "fish"]].astype(str)
    numbers = obs.groupby("timepoint")["fish"].transform(lambda fish: pd.factorize(fish)[0] + 1)
    sheet = obs.assign(fish=numbers, name=obs["timepoint"] + "_" + numbers.astype(str))
    sheet.to_csv(atlas.folder / "sheet.csv", index_label="cell")
    samples, embryos = {}, {}
    for key, embryo in {"own": "name", "joined": ["timepoint", "fish"], "merged": "fish"}.items():
        columns = {"columns": atlas.settings["columns"] | {"embryo": embryo}}
        inputs = "counts=source.h5ad cells=sheet.csv stored=counts.h5ad"
        atlas.run("inputs.atlas_cells", inputs, "cells=renamed", columns)
        inputs = "counts tokens cells=renamed totals genes"
        atlas.run("atlas.equal_depth", inputs, f"tokens={key} sample={key}.npz design=sizes")
        samples[key] = np.load(atlas.folder / f"{key}.npz")
        embryos[key] = atlas.table("renamed")["embryo"].nunique()
    assert embryos == {"own": 40, "joined": 40, "merged": 4}
    for draws in ("balanced", "permuted"):
        np.testing.assert_array_equal(samples["joined"][draws], samples["own"][draws])
    assert atlas.table("sizes").eval("embryos_shared > 0").all()


def test_the_figure_has_every_control_even_with_no_exponent(atlas):
    tables = {name: atlas.table(name) for name in ("design", "levels", "waists")}
    axes = hourglass_controls.draw(**tables).axes
    assert [label.get_text() for label in axes[4].get_yticklabels()] == list(names.ORDER)
    assert "too small" in axes[6].texts[0].get_text().replace("\n", " ")


def test_coexpression_finds_the_planted_edges_and_rewiring_does_not(atlas):
    means = atlas.table("drawn").groupby("control")[["precision", "chance"]].mean()
    lifts = means["precision"] / means["chance"]
    assert lifts[names.COEXPRESSION] > 3
    assert lifts[names.REWIRED] < 1.5


def test_the_number_of_jobs_changes_no_measure(atlas):
    settings = with_controls(atlas, jobs=40)
    atlas.run("atlas.control_measures", "networks known", "measures=part", settings, part="7")
    part = atlas.table("part")
    assert len(part.merge(atlas.table("measures"))) == len(part) > 0


def test_another_seed_trains_another_model(atlas):
    for seed in (atlas.settings["seed"], 7):
        atlas.run("atlas.train_again", "tokens", f"model=seed{seed} curve", seed=str(seed))
    own, same, other = (
        load_file(atlas.folder / folder / "model.safetensors")["cls.predictions.bias"]
        for folder in ("model", f"seed{atlas.settings['seed']}", "seed7")
    )
    assert np.array_equal(own, same)
    assert not np.array_equal(own, other)

    inputs = "model untrained tokens thinned sample retrained=seed7"
    settings = with_controls(atlas, training_seeds=[7])
    atlas.run("atlas.control_networks", inputs, "networks=more", settings)
    weights = pd.read_parquet(atlas.folder / "more").groupby("control")["weight"].first()
    assert not np.array_equal(weights[f"{names.SEED} 7"], weights[names.BALANCED])


def test_a_depth_that_a_stage_lacks_is_refused(atlas):
    inputs, settings = "counts tokens cells totals genes", with_controls(atlas, depth=10**6)
    with pytest.raises(InputError, match=r"controls\.depth: no cell of early, late, middle"):
        atlas.run("atlas.equal_depth", inputs, "tokens=x sample=x design=x", settings)


def test_a_users_network_is_matched_by_name_and_scores_the_exported_edges(atlas):
    edges = atlas.table("edges")
    reversed_edges = edges.rename(columns={"source": "target", "target": "source"})
    (atlas.folder / "listed").write_text(reversed_edges.to_csv(index=False).upper())
    atlas.run("atlas.known_network", "tokens listed", "known=own.npz")
    inputs = "tokens known=own.npz networks=edges"
    atlas.run("atlas.known_edges", inputs, "scores", {"stages": ["late"]})
    assert atlas.table("scores")["precision"].tolist() == [1]
    (atlas.folder / "listed").write_text("source,target\nSEPT2,NA\n")
    with pytest.raises(InputError, match="known_network: no edge"):
        atlas.run("atlas.known_network", "tokens listed", "known=own.npz")


def trends_losses_and_accuracy(atlas, cells):
    inputs = f"counts tokens cells={cells} totals genes"
    shutil.rmtree(atlas.folder / "thin", ignore_errors=True)
    atlas.run("atlas.equal_depth", inputs, "tokens=thin sample=thin.npz design=thin.tsv")
    for depth, tokens in {"sequenced": "tokens", "equal": "thin"}.items():
        inputs = f"model tokens={tokens} cells={cells}"
        atlas.run("atlas.embed_cells", inputs, f"embeddings={depth}.npz")
        atlas.run("atlas.gene_cosines", inputs, f"cosines={depth}", part="0")
    inputs = f"cells={cells} sequenced_embeddings=sequenced.npz equal_embeddings=equal.npz"
    inputs += " sequenced_cosines=sequenced equal_cosines=equal counted=qc_genes.tsv"
    atlas.run("atlas.similarity_controls", inputs, "trends")
    atlas.run("atlas.cell_losses", f"model tokens cells={cells}", "losses")
    inputs = f"counts cells={cells} trained=sequenced.npz untrained=untrained.npz"
    atlas.run("atlas.neighbour_accuracy", inputs, "accuracy")


def test_an_atlas_with_no_stages_sets_or_labels_says_why_a_claim_is_untested(atlas):
    bare = (
        atlas.table("cells").drop(columns=["domain", "cell_type"]).assign(stage="", stage_order="")
    )
    bare.to_csv(atlas.folder / "bare", sep="\t", index=False)
    trends_losses_and_accuracy(atlas, "bare")
    atlas.run("atlas.claims", "trends losses accuracy cells=bare", "claims", {"stages": {}})

    claims = atlas.table("claims")
    untested = claims[claims["observed"].isna()]
    assert (len(claims), claims["claim"].nunique(), len(untested)) == (29, 29, 24)
    assert untested["control"].str.startswith("Not tested: ").all()
    assert set(untested["verdict"]) == {"underpowered"}
    assert claims.drop(untested.index).eval("low <= observed <= high").all()


def test_an_atlas_with_no_embryos_gets_values_but_no_interval_or_verdict(atlas):
    columns = {"columns": atlas.settings["columns"] | {"embryo": None, "cell_type": None}}
    atlas.run(
        "inputs.atlas_cells", "counts=source.h5ad stored=counts.h5ad", "cells=pooled", columns
    )
    trends_losses_and_accuracy(atlas, "pooled")
    inputs = "model untrained tokens thinned=thin sample=thin.npz"
    atlas.run("atlas.control_networks", inputs, "networks=pooled.parquet")
    atlas.run("atlas.control_measures", "networks=pooled.parquet", "measures=measured", part="0")
    inputs, outputs = (
        "measures=measured design=thin.tsv topology",
        "networks=nets levels=l waists=w",
    )
    atlas.run("atlas.hourglass_controls", inputs, outputs)
    atlas.run("atlas.gene_similarity", "cells=pooled cosines=sequenced", "summary by_time by_group")
    inputs = "trends losses accuracy cells=pooled networks=nets design=thin.tsv topology"
    atlas.run("atlas.claims", inputs, "claims")

    for name in ("trends", "accuracy", "l", "w", "claims"):
        assert atlas.table(name).filter(regex="low|high").isna().all(axis=None), name
    assert atlas.table("summary").query("level == 'time'")["median"].notna().all()
    assert names.PERMUTED not in set(atlas.table("w")["control"])
    claims = atlas.table("claims")
    tested = claims.dropna(subset="observed").set_index("claim")["control"]
    assert set(claims["verdict"]) == {"underpowered"}
    assert {text.partition(":")[0] for text in tested.index} >= {"Fig. 1C", "Fig. 4A", "Methods"}
    assert tested.str.contains("No embryo is recorded").all()
    assert not tested.str.contains("P =").any()
    assert tested.filter(like="predict").str.contains("held-out cells").tolist() == [True] * 4

    settings = {"skipped": [], "dataset": atlas.settings}
    atlas.run("summary", "claims cells=pooled", "overview skipped settings", settings)
    assert atlas.table("skipped")["analysis"].str.contains("permuted stage labels").any()
    assert "No embryo is recorded" in (atlas.folder / "overview").read_text().partition("<table")[0]
