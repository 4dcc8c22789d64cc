"""An organism with no mirror symmetry, given only by a user's own tables."""

from pathlib import Path

from sklearn.metrics import adjusted_rand_score

from embryome.tables import read_table

CONTACTS = read_table(Path(__file__).parents[2] / "resources/ascidian_contacts.tsv")


def test_an_asymmetric_embryo_runs_to_its_modes(snakemake, tmp_path):
    # One side of a 32-cell ascidian stands in for a whole embryo of 16 cells.
    simulate = {"embryos": {32: 20}, "genes": 600}
    half = {"extends": "simulated-ascidian", "sides": 1, "simulate": simulate}
    snakemake(tmp_path, "results/half/simulated/cells.tsv", config={"datasets": {"half": half}})
    simulated = tmp_path / "results/half/simulated"

    def save(table, name, names=()):
        renamed = {column: "n$" + table[column].str.replace(".", "_") for column in names}
        table.assign(stage=16, **renamed).to_csv(tmp_path / name, sep=";", index=False)
        return name

    contacts = CONTACTS.query("stage == '32' and side == 'same'").drop(columns="side")
    dataset = {
        "kind": "lineage",
        "preset": "small",
        "symmetric": False,
        "counts": str(simulated / "embryos.h5ad"),
        "cells": save(read_table(simulated / "cells.tsv"), "cells.csv"),
        "markers": save(read_table(simulated / "markers.tsv"), "markers.csv", ["blastomere"]),
        "geometry": save(contacts, "contacts.csv", ["cell_a", "cell_b"]),
    }
    snakemake(tmp_path, config={"datasets": {"mine": dataset}})

    results = tmp_path / "results/mine"
    truth = read_table(simulated / "true_cells.tsv").set_index("cell").cell_type
    found = read_table(results / "stage16/cell_types.tsv").set_index("cell").cell_type
    assert adjusted_rand_score(truth[found.index], found) >= 0.95
    assert {f"fig{number}" for number in (1, 2, 4, 5, 6, 7)} <= {
        path.stem for path in (results / "figures").iterdir()
    }
    ranking = read_table(results / "tables/ranking_stage16.tsv")
    assert set(ranking.family) == {"embryo-wide", "neighbour", "directed"}
    assert ranking.term[0] == "embryo-wide, PC1-PC1"
    patterns = read_table(results / "tables/mode_patterns_stage16.tsv").query(
        "mode == 1 and pc == 1"
    )
    assert len(patterns) == 16
    assert (patterns.value > 0).nunique() == 1
