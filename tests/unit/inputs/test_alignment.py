import gzip
import os
import shutil
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs import fasta, star
from embryome.inputs.mapping import judge_cells, sum_runs
from embryome.inputs.runs import in_batches, read_runs
from embryome.simulate.reads import as_fastq, draw_reads, draw_transcriptome

COLUMNS = {"cell": "cell", "embryo": "embryo", "stage": "stage", "mother": None}
GENES = [f"g{number}" for number in range(40)]
TRANSCRIPTOME = draw_transcriptome(GENES, rng=np.random.default_rng(0))
OPTIONS = {"executable": None, "max_mate_gap": 1000, "max_places": 50, "threads": 1}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    if not shutil.which("STAR") and os.environ.get("CI") != "true":
        pytest.skip("STAR is not installed")
    folder = tmp_path_factory.mktemp("an index")
    (folder / "t.fa").write_text(TRANSCRIPTOME.fasta())
    transcripts = fasta.transcripts(folder / "t.fa", gene_field=2)
    assert star.build_index(transcripts, folder / "index", executable=None, threads=1) == GENES
    return folder / "index"


def write_run(stem, counts, rng, *, paired, unmapped=0.05, ending=".fq.gz"):
    reads = draw_reads(
        counts,
        TRANSCRIPTOME,
        read_length=50,
        paired=paired,
        error_rate=0.005,
        unmapped=unmapped,
        rng=rng,
    )
    paths = [stem.with_name(f"{stem.name}_{mate}{ending}") for mate in range(len(reads))]
    for path, mate in zip(paths, reads, strict=True):
        path.write_bytes((gzip.compress if ending.endswith(".gz") else bytes)(as_fastq(mate)))
    return [path.name for path in paths] + [""] * (not paired)


def test_simulated_reads_give_their_counts_and_failed_cells_are_found(tmp_path, index):
    rng = np.random.default_rng(1)
    truth = rng.poisson(rng.lognormal(2.5, 1, (7, len(GENES))))
    truth[5], truth[6] = 0, truth[6] // 20
    plans = [
        ("paired", {"paired": True}),
        ("single", {"paired": False, "ending": ".fastq"}),
        ("mixed", {"paired": True}),
        ("mixed", {"paired": False}),
        ("dirty", {"paired": False, "unmapped": 0.8}),
        ("empty", {"paired": True}),
        ("shallow", {"paired": True}),
    ]
    rows = [
        [cell, "1", "8", *write_run(tmp_path / f"a $run {number}", truth[number], rng, **plan)]
        for number, (cell, plan) in enumerate(plans)
    ]
    sheet = pd.DataFrame(rows, columns=["cell", "embryo", "stage", "fastq_1", "fastq_2"])
    sheet.to_csv(tmp_path / "cells.csv", index=False)
    cells, runs = read_runs(tmp_path / "cells.csv", COLUMNS)
    runs = in_batches(runs, runs_per_job=3)
    assert sorted(runs.value_counts("batch")) == [1, 3, 3]

    batches = {}
    for name, batch in runs.groupby("batch"):
        paths = [
            [tmp_path / path for path in mates if path]
            for mates in batch[["fastq_1", "fastq_2"]].to_numpy()
        ]
        aligned = asdict(star.align(paths, index, **OPTIONS))
        batches[name] = aligned | {"counts": np.reshape(aligned["counts"], (-1, 3)).astype(int)}
    mapped = sum_runs(batches, runs, cells.index, len(GENES))
    expected = pd.DataFrame(truth).groupby(sheet["cell"], sort=False).sum().to_numpy()
    found = mapped.counts.toarray()
    assert np.corrcoef(found.ravel(), expected.ravel())[0, 1] > 0.99
    assert (found <= expected).all()
    assert found.sum() > 0.99 * expected.sum()
    reasons = judge_cells(mapped, min_counts=100, min_relative_rate=0.5)["removed_by"]
    assert reasons.tolist() == ["", "", "", "low mapping rate", "too few counts", "too few counts"]


@pytest.mark.parametrize("is_mapping", [[False], [False, True, False]])
def test_a_run_with_no_mapped_read_counts_nothing(tmp_path, index, is_mapping):
    random = np.random.default_rng(2).integers(4, size=(20, 50))
    real = np.tile(TRANSCRIPTOME.codes[:50], (20, 1))
    runs = [[tmp_path / f"{number}.fq"] for number in range(len(is_mapping))]
    for (path,), maps in zip(runs, is_mapping, strict=True):
        path.write_bytes(as_fastq(real if maps else random))
    assert star.align(runs, index, **OPTIONS).counts == [(1, 0, 20)] * any(is_mapping)


def test_a_damaged_or_mismatched_fastq_is_refused(tmp_path):
    fastq = as_fastq(np.zeros((50, 40), dtype=int))
    contents = {"whole.fq": fastq, "half.fq": fastq[: len(fastq) // 2], "cut.fq": fastq[:-5]}
    contents |= {"cut.fq.gz": gzip.compress(fastq)[:-20], "packed.fq": gzip.compress(fastq)}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    for name, message in {
        "half.fq": "has 50 reads, and its mate .* has 25",
        "cut.fq": "cut short",
        "cut.fq.gz": "cannot be read",
        "packed.fq": "not FASTQ",
    }.items():
        with pytest.raises(InputError, match=message):
            star.reads_of_run([tmp_path / "whole.fq", tmp_path / name])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("x\t1\t8\ta\t\nx\t2\t8\tb\t", "duplicate cells"),
        ("x\t1\t8\ta\t\ny\t1\t8\ta\t", "lists these files twice"),
        ("x\t1\t8\ta;b\tb", "fastq_1 lists 2 files, and fastq_2 1"),
        ("x\t1\t8\ta\tabsent", "line 2: there is no file 'absent'"),
    ],
)
def test_a_faulty_sheet_of_reads_is_refused(tmp_path, rows, message):
    for name in "ab":
        (tmp_path / name).touch()
    (tmp_path / "cells.tsv").write_text(f"cell\tembryo\tstage\tfastq_1\tfastq_2\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_runs(tmp_path / "cells.tsv", COLUMNS)
