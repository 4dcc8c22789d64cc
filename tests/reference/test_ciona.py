import anndata
import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import adjusted_rand_score

import embryome as em
from ciona import read_counts, read_truth, score_scrambled
from embryome.lineage.sanity import Expression, normalize
from embryome.tables import read_table, write_table
from sanity_peer import assert_matches_peer

CONFIG = """
datasets:
  ciona:
    kind: lineage
    counts: ../shared/data/ciona16/counts.csv
    cells: cells.tsv
    sides: 1
    geometry: ascidian
"""


@pytest.fixture(scope="module")
def results(shared, snakemake, tmp_path_factory):
    parent = tmp_path_factory.mktemp("ciona")
    (parent / "shared").symlink_to(shared)
    (folder := parent / "project").mkdir()
    sheet = read_truth(shared)[["Embryo", "EmbryoStage"]].reset_index()
    write_table(sheet.set_axis(["cell", "embryo", "stage"], axis=1), folder / "cells.tsv")
    snakemake(folder, config=yaml.safe_load(CONFIG))
    return folder / "results/ciona"


@pytest.fixture(scope="module")
def embryos(shared):
    counts = pd.read_csv(shared / "data/ciona16/counts.csv", index_col=0).T
    return anndata.AnnData(counts, obs=read_truth(shared).loc[counts.index, ["Embryo"]])


def test_sanity_matches_bonsai_on_every_gene(shared):
    counts = read_counts(shared).to_numpy()
    assert_matches_peer(normalize(counts), counts)


@pytest.mark.parametrize("seed", range(2))
def test_the_five_types_are_found_without_names_or_order(shared, seed):
    assert score_scrambled(shared, seed) >= 0.8


@pytest.mark.parametrize("figure", ["fig1", "fig2", "fig6"])
def test_the_workflow_draws_the_figures(results, figure):
    assert (results / f"figures/{figure}.pdf").read_bytes().startswith(b"%PDF")
    assert (results / f"figures/{figure}.png").stat().st_size > 30_000


def test_the_saved_expression_is_sanitys(results, shared):
    counts, saved = read_counts(shared), anndata.read_h5ad(results / "stage16/expression.h5ad")
    assert saved.shape == counts.shape
    counts = counts.loc[saved.obs_names, saved.var_names].to_numpy()
    assert_matches_peer(Expression(saved.X, saved.layers["error"]), counts, np.s_[::100])


def test_the_published_markers_put_each_type_in_its_place(results, shared):
    cells = read_table(results / "stage16/cell_types.tsv").join(read_truth(shared), on="cell")
    assert adjusted_rand_score(cells.expected, cells.cell_type) >= 0.8
    usual = cells.groupby("expected").cell_type.agg(lambda types: types.mode()[0])
    expected = dict(zip(cells.CellType, usual[cells.expected], strict=True))
    assert dict(read_table(results / "stage16/placement.tsv").to_numpy()) == expected


def test_four_embryos_need_the_permutation_test_and_are_exploratory(results):
    tests = read_table(results / "tables/differential_genes_stage16.tsv")
    assert (tests.test == "permutation").all()
    assert tests.wilcoxon_p.min() > 0.5
    genes = read_table(results / "stage16/gene_classes.tsv").set_index("gene")
    assert not genes[["zygotic", "maternal"]].any(axis=None)
    assert genes.exploratory.all()
    assert genes.analysed.equals(genes.differential)
    assert genes.differential[
        ["KH.C8.396", "KH.C2.125", "KH.C1.727"]
    ].all()  # FoxD, Fgf and macho-1
    assert genes.differential.mean() < 0.02


def test_four_half_embryos_give_provisional_types_and_decide_no_claim(results):
    claims = read_table(results / "claims.tsv")
    assert set(claims.verdict) == {"underpowered", "not tested"}
    assert claims.observed.iloc[0] == 5
    assert "Provisional" in claims.control.iloc[0]
    assert read_table(results / "stage16/cell_types.tsv").provisional.any()
    at_16_cells = claims[claims.claim.str.contains("genes .* at 16 cells")]
    assert at_16_cells.control.str.contains("Exploratory|no gene is classed as maternal").all()


def test_python_gives_the_workflows_expression(results, embryos):
    ours, saved = em.sanity(embryos), anndata.read_h5ad(results / "stage16/expression.h5ad")
    assert (list(ours.obs_names), list(ours.var_names)) == (
        list(saved.obs_names),
        list(saved.var_names),
    )
    np.testing.assert_allclose([ours.X, ours.layers["error"]], [saved.X, saved.layers["error"]])


def test_python_gives_the_workflows_cell_types(results, embryos):
    saved = read_table(results / "stage16/cell_types.tsv").set_index("cell").cell_type
    assert em.cell_types(embryos, embryo="Embryo", stage=16, sides=1).to_dict() == saved.to_dict()


def test_python_gives_the_workflows_modes_and_their_caveat(results, embryos):
    modes = em.collective_modes(embryos, embryo="Embryo", stage=16, sides=1, geometry="ascidian")
    verdict = read_table(results / "tables/signal_stage16.tsv").iloc[0]
    assert (modes.signal, modes.p) == (verdict.signal, verdict.p)
    assert modes.caveat.startswith(verdict.caveat)
    assert "Exploratory" in modes.caveat
    for name in ("shares", "patterns", "genes", "interactions"):
        file = name if name == "interactions" else f"mode_{name}"
        saved = read_table(results / f"tables/{file}_stage16.tsv").drop(columns="stage")
        pd.testing.assert_frame_equal(getattr(modes, name), saved, check_dtype=False, rtol=1e-6)
