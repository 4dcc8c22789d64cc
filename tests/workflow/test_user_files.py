"""A user's files are never removed, and their content decides what reruns."""

import os
import shutil

import anndata as ad
import pytest

TARGET = "results/mine/counts.h5ad"


def write_10x(folder, first):
    folder.mkdir(exist_ok=True)
    (folder / "barcodes.tsv").write_text("x\ny\n")
    (folder / "features.tsv").write_text("g1\ta\ng2\tb\n")
    header = "%%MatrixMarket matrix coordinate integer general\n2 2 2\n"
    (folder / "matrix.mtx").write_text(f"{header}1 1 {first}\n2 2 5\n")


def config(**datasets):
    return {"datasets": {name: {"kind": "lineage"} | given for name, given in datasets.items()}}


def test_content_decides_what_reruns(snakemake, tmp_path):
    folder, sheet = tmp_path / "run {1}", tmp_path / "{dataset}.csv"
    write_10x(folder, 1)
    sheet.write_text("cell,embryo,stage\nx,e1,8\ny,e1,8\n")
    (tmp_path / "old.csv").write_text("cell,embryo,stage\nx,e2,8\ny,e2,8\n")
    os.utime(tmp_path / "old.csv", (1, 1))
    given = config(mine={"counts": folder.name, "cells": sheet.name})
    snakemake(tmp_path, TARGET, config=given)

    for path in (folder, folder / "matrix.mtx", sheet):
        path.touch()
    assert "Nothing to be done" in snakemake(tmp_path, TARGET, config=given)

    write_10x(folder, 2)
    snakemake(tmp_path, TARGET, config=given)
    assert ad.read_h5ad(tmp_path / TARGET).X[0, 0] == 2

    shutil.copy2(tmp_path / "old.csv", sheet)
    snakemake(tmp_path, TARGET, config=given)
    assert set(ad.read_h5ad(tmp_path / TARGET).obs["embryo"]) == {"e2"}


@pytest.mark.parametrize("reader", ["mine", "other"])
def test_a_named_file_is_never_cleared(reader, snakemake, tmp_path):
    write_10x(tmp_path / "run", 1)
    (tmp_path / "cells.csv").write_text("cell,embryo,stage\nx,e1,8\ny,e1,8\n")
    (tmp_path / TARGET).parent.mkdir(parents=True)
    (tmp_path / TARGET).write_text("the only copy")
    datasets = {"mine": {"counts": "run", "cells": "cells.csv"}, reader: {"counts": f"./{TARGET}"}}
    said = snakemake(tmp_path, TARGET, "--forceall", config=config(**datasets), fails=True)
    assert f"datasets.{reader}.counts leads to {TARGET}" in said
    assert (tmp_path / TARGET).read_text() == "the only copy"
