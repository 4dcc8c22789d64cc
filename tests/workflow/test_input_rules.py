"""What stops a run early, and what survives one."""

import shutil

import anndata as ad
import numpy as np
import pandas as pd
import pytest

import count_files
import simulated_archives as archives
from embryome.tables import read_table
from loopback import serving


@pytest.fixture
def server():
    with serving() as server:
        yield server


def test_a_failed_check_stops_the_run_and_its_repair_repeats_nothing(snakemake, tmp_path):
    counts = pd.DataFrame(np.eye(3, dtype=int), index=["NA", "001", "c"], columns=list("xyz"))
    count_files.table(tmp_path / "counts.csv", counts)
    (tmp_path / "cells.csv").write_text("cell,time,embryo\nc,2dpf,1\nNA,24hpf,1\n001,2dpf,2\n")
    (tmp_path / "sets.gmt").write_text("term\t\tsox2\tpax6\n")
    dataset = {
        "kind": "atlas",
        "counts": "counts.csv",
        "cells": "cells.csv",
        "gene_sets": "sets.gmt",
    }
    config, results = {"datasets": {"mine": dataset}}, tmp_path / "results/mine"
    targets = ["results/mine/validation.tsv", "results/mine/tables/cells.tsv"]

    assert "sets.gmt matches no gene" in snakemake(tmp_path, *targets, config=config, fails=True)
    assert not (results / "counts.h5ad").exists()
    del dataset["gene_sets"]
    snakemake(tmp_path, *targets, config=config)
    stored = (results / "counts.h5ad").stat().st_mtime_ns

    dataset["stages"] = {"late": ["2dpf"]}
    assert "in no stage: '24hpf'" in snakemake(tmp_path, *targets, config=config, fails=True)
    dataset["stages"]["early"] = ["24hpf"]
    snakemake(tmp_path, *targets, config=config)
    cells = read_table(results / "tables/cells.tsv")
    assert cells[["cell", "stage_order"]].to_numpy().tolist() == [["c", 1], ["NA", 0], ["001", 1]]
    assert (results / "counts.h5ad").stat().st_mtime_ns == stored


def test_samples_that_do_not_fit_leave_a_draft_that_can_replace_them(snakemake, server, tmp_path):
    (tmp_path / "reads.gz").write_bytes(b"never fetched")
    names = [f"E{embryo}_c{cell}" for embryo in (1, 2) for cell in (1, 2, 3)]
    cells = pd.DataFrame({"cell": names, "embryo": "pool", "stage": 8, "fastq_1": "reads.gz"})
    header = [name.replace("individual", "batch") for name in archives.SDRF_HEADER]
    archives.publish_reads(server, cells, tmp_path, header=header)
    archives.publish_transcriptome(server, ">t|g\nACGT\n", "Homo sapiens")
    dataset = archives.on_loopback(server, "phallusia")
    config = {"datasets": {"phallusia": dataset}}

    said = snakemake(tmp_path, "results/phallusia/counts.h5ad", "-k", config=config, fails=True)
    assert "'Characteristics[individual]', which the SDRF lacks" in said
    assert "Characteristics[batch]: 'pool'" in said
    assert "is not of Phallusia mammillata" in said
    assert not any(".fastq" in path for path, _ in server.requests)

    draft = read_table(tmp_path / "results/phallusia/reads/draft_cells.tsv")
    draft.assign(embryo=draft["cell"].str[:2]).to_csv(tmp_path / "cells.csv", sep=";", index=False)
    dataset["cells"] = "cells.csv"
    said = snakemake(tmp_path, "results/phallusia/reads/runs.tsv", config=config)
    assert "Stage 8: 6 cells; embryos: 2 (0 complete), in the paper: 8." in said
    assert "The download is 6 FASTQ files" in said


def test_downloads_outlive_the_results_and_the_workflows_records(snakemake, server, tmp_path):
    built_in, target = archives.BUILT_IN["ciona16"], "results/ciona16/counts.h5ad"
    server.serve(built_in["counts"], b',x,y\n"ERCC-00002",9,9\n"KH.C1.1",1,2\n"KH.C1.2",3,4\n')
    server.serve(built_in["cells"], b'SampleName,Embryo,EmbryoStage\n"y",2,"16"\n"x",1,"16"')
    config = {"datasets": {"ciona16": archives.on_loopback(server, "ciona16")}}
    snakemake(tmp_path, target, config=config)
    for folder in ("results", ".snakemake"):
        shutil.rmtree(tmp_path / folder)
    snakemake(tmp_path, target, config=config)

    assert len(server.requests) == 2
    counts = ad.read_h5ad(tmp_path / target)
    assert counts.X.toarray().tolist() == [[1, 3], [2, 4]]
    assert counts.obs["embryo"].tolist() == ["1", "2"]


@pytest.mark.usefixtures("installed_star")
def test_a_deleted_list_of_cells_or_runs_is_repaired_without_aligning_again(snakemake, tmp_path):
    simulation = {"embryos": {"4": 1}, "genes": 200, "zygotic_genes": 40, "reads_per_gene": 20}
    dataset = {"kind": "lineage", "reads": "simulated", "gene_field": 2, "simulate": simulation}
    config, reads = {"datasets": {"mine": dataset}}, tmp_path / "results/mine/reads"
    targets = [f"results/mine/reads/{name}" for name in ("counts.h5ad", "cells.tsv", "runs.tsv")]
    snakemake(tmp_path, *targets, config=config)
    (batch,) = (reads / "batches").iterdir()
    aligned = batch.stat().st_mtime_ns
    for path in (reads / "cells.tsv", reads / "runs.tsv"):
        content = path.read_text()
        path.unlink()
        snakemake(tmp_path, *targets, config=config)
        assert path.read_text() == content
    assert batch.stat().st_mtime_ns == aligned
