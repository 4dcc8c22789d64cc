import gzip
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs.reads import fasta, star
from embryome.inputs.reads.mapping import Mapped, judge_cells, kept_cells, sum_runs
from embryome.inputs.reads.runs import in_batches, read_runs, sheet_of_cells
from embryome.simulate.reads import as_fastq, draw_reads, draw_transcriptome

COLUMNS = {"cell": "cell", "embryo": "embryo", "stage": "stage", "mother": None}
GENES = [f"g{number}" for number in range(40)]
TRANSCRIPTOME = draw_transcriptome(GENES, rng=np.random.default_rng(0))
OPTIONS = {"executable": None, "max_mate_gap": 1000, "max_places": 50, "threads": 1}


@pytest.fixture(scope="module")
def index(tmp_path_factory, installed_star):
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


def test_untidy_fastq_files_give_the_counts_of_tidy_ones(tmp_path, index):
    first = as_fastq(np.tile(TRANSCRIPTOME.codes[:50], (5, 1)))
    second = as_fastq(np.tile(3 - TRANSCRIPTOME.codes[60:110][::-1], (5, 1)))
    empty = b"@trimmed\n\n+\n\n"
    forms = [
        lambda half: half + half,
        lambda half: half + half + b"\n\n",
        lambda half: half + b"\n" + half,
        lambda half: half + half.rstrip(),
        lambda half: b"\xef\xbb\xbf" + (half + half).replace(b"\n", b"\r\n"),
        lambda half: half + empty + half,
        lambda half: half + half + empty.rstrip(),
    ]
    runs = [[tmp_path / f"{run}_{mate}.fq" for mate in (1, 2)] for run in range(len(forms))]
    for form, paths in zip(forms, runs, strict=True):
        for path, half in zip(paths, (first, second), strict=True):
            path.write_bytes(form(half))
    for n_mates in (1, 2):
        aligned = star.align([mates[:n_mates] for mates in runs], index, **OPTIONS)
        assert aligned.reads == [10, 10, 10, 10, 10, 11, 11]
        assert sorted(aligned.counts) == [(run, 0, 10) for run in range(len(runs))]


def test_a_read_counts_though_its_mate_was_trimmed_away(tmp_path, index):
    mates = [tmp_path / "1.fq", tmp_path / "2.fq"]
    mates[0].write_bytes(b"@trimmed\n\n+\n\n")
    mates[1].write_bytes(as_fastq(TRANSCRIPTOME.codes[None, :50]))
    assert star.align([mates], index, **OPTIONS).counts == [(0, 0, 1)]


def test_ensembls_isoforms_count_for_their_gene(tmp_path, installed_star):
    rng = np.random.default_rng(3)
    common, *ends = ("".join(rng.choice(list("ACGT"), 300)) for _ in range(4))
    sequences = [("G0", common + ends[0]), ("G0", common + ends[1]), ("G1", ends[2])]
    (tmp_path / "t.fa").write_text(
        "".join(f">T{n} cdna gene:{gene}\n{bases}\n" for n, (gene, bases) in enumerate(sequences))
    )
    reads = [common[:60]] * 10 + [ends[2][:60]] * 5
    (tmp_path / "a.fq").write_text("".join(f"@r\n{read}\n+\n{'I' * 60}\n" for read in reads))
    transcripts = fasta.transcripts(tmp_path / "t.fa", gene_field=None)
    genes = star.build_index(transcripts, tmp_path / "index", executable=None, threads=1)
    counts = star.align([[tmp_path / "a.fq"]], tmp_path / "index", **OPTIONS).counts
    assert {genes[gene]: count for _, gene, count in counts} == {"G0": 10, "G1": 5}


FASTQ = as_fastq(np.zeros((50, 40), dtype=int))
FAULTY_FASTQ = {
    "half.fq": (FASTQ[: len(FASTQ) // 2], "has 50 reads, and its mate .* has 25"),
    "cut.fq": (FASTQ[:-5], "line 197: .*cut short"),
    "cut.fq.gz": (gzip.compress(FASTQ)[:-20], "cannot be read"),
    "packed.fq": (gzip.compress(FASTQ), "gzipped"),
    "fasta.fq": (b">r\nACGT\n" * 100, "line 1: '>r' is not FASTQ"),
    "uneven.fq": (FASTQ + b"@r\nACGT\n+\nIII\n" + FASTQ, "line 201: .*one quality for each"),
    "wrapped.fq": (b"@r\nAC\nGT\n+\nII\nII\n" * 50, r"line 1: .*`\+` line"),
    "long.fq": (as_fastq(np.zeros((50, 610), dtype=int)), "650 bases, and STAR takes 649"),
}


@pytest.mark.parametrize("name", FAULTY_FASTQ)
def test_a_faulty_fastq_is_refused_by_name(tmp_path, name):
    content, message = FAULTY_FASTQ[name]
    (tmp_path / "whole.fq").write_bytes(FASTQ)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message) as refusal:
        star.align([[tmp_path / "whole.fq", tmp_path / name]], tmp_path, **OPTIONS)
    assert name in str(refusal.value)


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


def test_a_name_is_spelled_in_the_runs_as_in_the_counts(tmp_path):
    rows = [f"e\u0301\xa01,e,8,https://archive.test/{run}.fq\n" for run in "ab"]
    (path := tmp_path / "c.csv").write_text("cell,embryo,stage,fastq_1\n" + "".join(rows), "utf-8")
    assert read_runs(path, COLUMNS)[1]["cell"].tolist() == ["\xe9 1"] * 2
    assert sheet_of_cells(path, columns=COLUMNS).to_numpy().tolist() == [["\xe9 1", "e", 8]]


def test_counts_are_kept_only_if_enough_reads_map(tmp_path):
    mapped = Mapped(sparse.csr_matrix([[40], [1]]), np.array([50, 50]), mapped_share=0.45)
    rates = judge_cells(mapped, min_counts=10, min_relative_rate=0.5).assign(cell=["a", "b"])
    assert kept_cells(mapped, rates, min_mapped=0.4, table=tmp_path).tolist() == [True, False]
    with pytest.raises(InputError, match=r"Only 45\.0% of the reads map"):
        kept_cells(mapped, rates, min_mapped=0.5, table=tmp_path)


@pytest.mark.parametrize("again", ["{folder}/a.fq", "sub/../a.fq", "link.fq"])
def test_one_file_under_two_names_is_refused(tmp_path, monkeypatch, again):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.fq").touch()
    (tmp_path / "link.fq").symlink_to("a.fq")
    rows = f"x,e,8,a.fq\ny,e,8,{again.format(folder=tmp_path)}\n"
    (path := tmp_path / "c.csv").write_text(f"cell,embryo,stage,fastq_1\n{rows}")
    with pytest.raises(InputError, match=r"lists these files twice: 'a\.fq', '"):
        read_runs(path, COLUMNS)
