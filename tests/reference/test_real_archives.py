"""Real SDRFs, ENA reports and reads."""

from itertools import islice

import anndata as ad
import pytest

from embryome.inputs.archives import ena, sdrf
from embryome.inputs.archives.download import BadAnswerError
from embryome.inputs.reads import fasta, star

RUNS = ("SRR1039508", "SRR1039509")


@pytest.mark.parametrize(
    ("accession", "n_cells", "runs_each"), [("E-MTAB-2805", 288, 1), ("E-ERAD-357", 96, 2)]
)
def test_real_sdrfs_give_their_cells_and_runs(shared, accession, n_cells, runs_each):
    samples = sdrf.read_sdrf(shared / f"data/archives/{accession}.sdrf.txt", accession=accession)
    cells = sdrf.extract(samples, {"column": "Source Name", "pattern": ".+"}, key="cell")
    assert cells.value_counts().tolist() == [runs_each] * n_cells
    assert samples[sdrf.RUN_COLUMN].str.fullmatch(r"ERR\d+").all()


def test_real_reports_give_their_files(shared):
    report = ena.read_report(shared / "data/archives/filereport_paired.tsv", scheme="https")
    first, second = ena.mates("SRR8426358", report["SRR8426358"])
    assert first.url == (
        "https://ftp.sra.ebi.ac.uk/vol1/fastq/SRR842/008/SRR8426358/SRR8426358_1.fastq.gz"
    )
    assert (second.checksum, second.size) == ("md5:2124da22644d876c4caa92ffd9e2402e", 7194107512)
    with pytest.raises(BadAnswerError, match="empty report"):
        ena.read_report(shared / "data/archives/filereport_no_files.tsv", scheme="https")


@pytest.mark.parametrize("size", [349, 356, 400])
def test_the_index_builds_at_sizes_where_star_overran_a_buffer(
    shared, installed_star, tmp_path, size
):
    path = shared / "data/reads/transcripts.fa.gz"
    transcripts = list(islice(fasta.transcripts(path, gene_field=2), size))
    genes = star.build_index(transcripts, tmp_path, executable=installed_star, threads=1)
    (reads := tmp_path / "last.fq").write_text(f"@r\n{transcripts[-1][1][:60]}\n+\n{'I' * 60}\n")
    options = {"max_mate_gap": 1000, "max_places": 50, "threads": 1}
    assert star.align([[reads]], tmp_path, executable=installed_star, **options).mapped == 1
    assert set(genes) == {gene for gene, _ in transcripts}


def test_gencodes_headers_name_their_genes(shared):
    path = shared / "data/reads/transcripts.fa.gz"
    by_default, by_field = (list(fasta.transcripts(path, gene_field=field)) for field in (None, 2))
    assert by_default == by_field


def test_real_reads_give_the_reference_counts(shared, installed_star, snakemake, tmp_path):
    reads = shared / "data/reads"

    def write_sheet(embryo):
        rows = [
            f"{run},{embryo},8,{reads}/{run}_R1.fastq.gz,{reads}/{run}_R2.fastq.gz" for run in RUNS
        ]
        (tmp_path / "cells.csv").write_text("\n".join(["cell,embryo,stage,fastq_1,fastq_2", *rows]))

    dataset = {
        "kind": "lineage",
        "reads": "cells",
        "cells": "cells.csv",
        "transcriptome": str(reads / "transcripts.fa.gz"),
        "gene_field": 2,
        "star": {"executable": installed_star},
    }
    config, target = {"datasets": {"airway": dataset}}, "results/airway/counts.h5ad"
    write_sheet("first")
    snakemake(tmp_path, target, config=config)
    counts = ad.read_h5ad(tmp_path / target)
    assert tuple(counts.obs_names) == RUNS
    assert counts.X.sum(axis=1).ravel().tolist() == [[42845, 43733]]

    write_sheet("renamed")
    dataset["star"]["min_mapped"] = 0.95
    said = snakemake(tmp_path, target, config=config, fails=True)
    assert "Only 91.5% of the reads map" in said
    assert "renamed" in (tmp_path / "results/airway/tables/mapping.tsv").read_text()
    assert "rule star_align:" not in said
    assert "too few embryos" in snakemake(
        tmp_path, "results/airway/validation.tsv", config=config, fails=True
    )
