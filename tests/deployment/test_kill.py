"""A run that is killed outright, and then rerun as the docs say, ends as an unbroken one does."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
ONE_STAGE = {"simulate": {"embryos": {4: 3, 32: 14}}}
# The dataset, its changes, the rule to kill, a sign that it is at work, and the result.
CASES = {
    "training": (
        "simulated-atlas",
        {"simulate": {"cells": 1500}, "training": {"epochs": 60}},
        "train",
        "resume/train-*.pt",
        "model/model.safetensors",
    ),
    "alignment": (
        "simulated-reads",
        {},
        "star_align",
        "logs/star_align/*.log",
        "tables/mapping.tsv",
    ),
    "sparse_fit": (
        "simulated-ascidian",
        ONE_STAGE,
        "penalised_fits",
        "logs/penalised_fits/**/*.log",
        "tables/ranking_stage32.tsv",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_killed_run_ends_with_the_same_results(case, snakemake, tmp_path):
    dataset, changes, rule, sign_of_work, result = CASES[case]
    config = {"datasets": {dataset: {"extends": dataset, **changes}}}
    results, target = tmp_path / "results" / dataset, f"results/{dataset}/{result}"
    target = target.removesuffix("/model.safetensors")
    snakemake(tmp_path, target, config=config)
    unbroken = (results / result).read_bytes()
    for path in [results / result, *results.glob(sign_of_work)]:
        path.unlink()

    command = [sys.executable, "-m", "snakemake", target, "--snakefile", PROJECT / "Snakefile"]
    command += ["--cores", "2", "--configfile", "config.yaml", "--forcerun", rule]
    run = subprocess.Popen(command, cwd=tmp_path, start_new_session=True)
    while not any(results.glob(sign_of_work)):
        assert run.poll() is None
        time.sleep(0.02)
    time.sleep(1)
    os.killpg(run.pid, signal.SIGKILL)
    run.wait()
    assert not (results / result).exists()

    snakemake(tmp_path, "--unlock", config=config)
    printed = snakemake(tmp_path, target, "--rerun-incomplete", config=config)
    assert f"rule {rule}:" in printed
    assert rule != "train" or "Training resumes" in printed
    assert (results / result).read_bytes() == unbroken
