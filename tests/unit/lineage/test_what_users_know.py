"""Known blastomeres, sides and gene names, and the order of a file's rows."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import embryome as em
from embryome.inputs.gene_table import with_table_names
from embryome.lineage.types.known_cells import with_known_cells
from embryome.lineage.types.naming import find_marker
from planted_types import simulate

BRIEF = {
    "preset": "small",
    "cell_types": {"trials": 100, "permutations": 19, "resampling": {"runs": 10}},
    "covariances": {"draws": 5},
    "components": {"count": 2},
    "sparse": {"penalties": 2, "largest_model": 2},
    "shuffles": {"count": 19, "replicates": 39, "alpha": 0.2},
}
TRUTH = simulate(8, 0, varying_stages=[8])
KNOWN = {"blastomere": "blastomere", "side": "side"}


@pytest.fixture
def embryos():
    obs = TRUTH.cells.set_index("cell")[["embryo", "blastomere", "side"]].astype(object)
    return AnnData(TRUTH.counts.copy(), obs=obs)


def test_the_order_of_cells_and_genes_changes_nothing(embryos, tmp_path):
    markers = TRUTH.markers.assign(gene=TRUTH.markers.gene.str[4:].astype(int) - 1)
    markers.to_csv(tmp_path / "markers.csv", index=False)
    rng, settings = np.random.default_rng(0), BRIEF | {"markers": tmp_path / "markers.csv"}
    shuffled = embryos[rng.permutation(embryos.n_obs), rng.permutation(embryos.n_vars)].copy()
    first, second = (
        em.collective_modes(data, stage=8, geometry="ascidian", **settings)
        for data in (embryos, shuffled)
    )
    assert first.p == second.p
    assert len(first.shares)
    for name in ("type_names", "shares", "patterns", "genes", "interactions", "left_right"):
        pd.testing.assert_frame_equal(getattr(first, name), getattr(second, name), check_exact=True)


def test_known_blastomeres_need_no_markers_and_are_told_apart(embryos, caplog):
    with caplog.at_level("INFO"):
        modes = em.collective_modes(embryos, stage=8, geometry="ascidian", columns=KNOWN, **BRIEF)
    assert "(100%)" in caplog.text
    assert modes.patterns.cell_type.equals(modes.patterns.blastomere)
    first = modes.patterns.query("mode == 1 and pc == 1 and side == 'right'")
    assert first.value.nunique() == 4


def test_one_named_embryo_places_the_types_of_all(embryos):
    embryos.obs.loc[embryos.obs.embryo != embryos.obs.embryo.iloc[0], "blastomere"] = np.nan
    columns = {"blastomere": "blastomere"}
    names = em.collective_modes(embryos, stage=8, geometry="ascidian", columns=columns, **BRIEF)
    found = names.type_names.groupby("cell_type").blastomere.agg(" ".join)
    assert sorted(found) == ["A4.1", "B4.1", "a4.2 b4.2"]


def test_a_known_cell_overrules_its_cluster_and_another_makes_way():
    cells = pd.DataFrame({"embryo": np.repeat(list("wxyz"), 2), "cluster": ["C1", "C2"] * 4})
    cells = cells.assign(blastomere=["P", "Q", "P", "", "", "", "Q", ""], side="")
    sizes = pd.Series({"C1": 1, "C2": 1})
    typed, agreement = with_known_cells(cells, sizes, np.zeros((8, 1)), stage=2, copies=1)
    assert typed.cell_type.tolist() == ["C1", "C2"] * 3 + ["C2", "C1"]
    assert agreement.to_numpy().tolist() == [["P", "C1", 2, 2], ["Q", "C2", 2, 1]]


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("side", "up", "Write left or right"),
        ("blastomere", "A4.1", "cells that are A4.1, and room for 2"),
        ("side", "R", "right, and room for 1"),
    ],
)
def test_impossible_labels_are_refused(embryos, column, value, message):
    embryos.obs[column] = value
    with pytest.raises(em.InputError, match=message):
        em.cell_types(embryos, stage=8, columns=KNOWN)


def named(tmp_path, text):
    (tmp_path / "names.csv").write_text(text)
    return with_table_names(pd.DataFrame(index=["K1", "K2", "K3", "K4"]), tmp_path / "names.csv")


def test_a_table_names_genes_and_markers_know_either_name(tmp_path):
    genes = named(tmp_path, "gene,name\nK1,FoxD\nK2,FoxD\nK3,pem\nK4,NA\nK9,Bra\n")
    assert genes.index.tolist() == ["FoxD (K1)", "FoxD (K2)", "pem", "K4"]
    assert [find_marker([name], genes) for name in ("K2", "K3", "pem", "Bra")] == [1, 2, 2, None]


@pytest.mark.parametrize(
    ("text", "message"),
    [("gene,name\nK1,a\nK1,b\n", "two names"), ("gene,name\nFoxD,K1\n", "names no gene")],
)
def test_a_faulty_table_of_names_is_refused(tmp_path, text, message):
    with pytest.raises(em.InputError, match=message):
        named(tmp_path, text)


def test_python_takes_a_table_as_gene_names(embryos, tmp_path):
    gene = embryos.var_names[embryos.X.sum(axis=0).argmax()]
    (tmp_path / "names.tsv").write_text(f"gene\tname\n{gene}\tFoxD\n")
    assert em.sanity(embryos, gene_names=tmp_path / "names.tsv").var.gene_id["FoxD"] == gene
