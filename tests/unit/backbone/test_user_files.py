import hashlib
import os
import shutil
from pathlib import Path

import pytest

from embryome.launcher import user_files
from embryome.launcher.user_files import outputs_in_use, stamp

OUTPUTS = {"results/mine/counts.h5ad", "results/mine/tables/cells.tsv", "results/mine/model"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(user_files, "SETTLING_NS", -1)


def write(path, text=""):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def state(path):
    file = stamp(Path(path), folder=Path("stamps"))
    return file.read_text(), file.stat().st_ino


def test_a_touch_changes_no_stamp_and_an_idle_look_reads_nothing(monkeypatch):
    write("a.csv", "1")
    before = state("a.csv")
    os.utime("a.csv", (1, 1))
    assert state("a.csv") == before
    monkeypatch.delattr(hashlib, "file_digest")
    assert state("a.csv") == before


def test_new_content_of_the_same_size_and_date_changes_the_stamp(monkeypatch):
    monkeypatch.setattr(user_files, "SETTLING_NS", 10**9)
    for name, text in (("a.csv", "1"), ("b.csv", "2")):
        write(name, text)
        os.utime(name, (1, 1))
    before = state("a.csv")
    shutil.copy2("b.csv", "a.csv")
    assert state("a.csv")[0] != before[0]


@pytest.mark.parametrize(
    ("files", "changed", "counts"),
    [
        (["matrix.mtx.gz", "barcodes.tsv", "cells.csv"], "matrix.mtx.gz", True),
        (["matrix.mtx.gz", "barcodes.tsv", "cells.csv"], "cells.csv", False),
        (["zarr.json", "X/data/c/0"], "X/data/c/0", True),
        (["config.json", "model.safetensors"], "model.safetensors", True),
    ],
)
def test_a_folder_changes_with_the_files_that_are_read(files, changed, counts):
    for name in files:
        write(f"data/{name}")
    before = state("data")
    write(f"data/{changed}", "new")
    assert (state("data") != before) == counts


def in_use(path):
    found = outputs_in_use({"mine": {"a": {"b": [path]}}}, Path("results"), OUTPUTS.__contains__)
    return [output for _, _, output in found]


@pytest.fixture
def results(tmp_path):
    write("scratch/tables/cells.tsv")
    for name in ("counts.h5ad", "model/config.json", "my_names.tsv"):
        write(f"results/mine/{name}")
    Path("results/mine/tables").symlink_to(tmp_path / "scratch/tables")
    Path("shortcut").symlink_to("results/mine")
    Path("first.tsv").symlink_to("shortcut/tables/cells.tsv")
    Path("second.tsv").symlink_to("first.tsv")
    Path("linked-model").mkdir()
    Path("linked-model/config.json").symlink_to("../results/mine/model/config.json")


@pytest.mark.parametrize(
    ("spelling", "output"),
    [
        ("./results/mine/counts.h5ad", "counts.h5ad"),
        ("results//mine/model/../counts.h5ad", "counts.h5ad"),
        ("{here}/results/mine/tables/cells.tsv", "tables/cells.tsv"),
        ("~/results/mine/counts.h5ad", "counts.h5ad"),
        ("shortcut/counts.h5ad", "counts.h5ad"),
        ("second.tsv", "tables/cells.tsv"),
        ("scratch/tables/cells.tsv", "tables/cells.tsv"),
        ("results/mine/model/config.json", "model"),
        ("linked-model", "model"),
    ],
)
def test_an_output_is_known_however_it_is_spelled(results, spelling, output, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert f"results/mine/{output}" in in_use(spelling.format(here=tmp_path))


@pytest.mark.parametrize(
    "text", ["results/mine/my_names.tsv", "results", "x" * 5000, "~nobody-", ""]
)
def test_other_files_and_plain_words_are_free(results, text):
    assert in_use(text) == []
