"""Needs root, and Debian's slurm-wlm, munge and iproute2."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def cluster(shared, tmp_path_factory):
    """Runs commands beside a one-node SLURM that has a fake GPU."""
    script = shared / "tools/slurm-sandbox.sh"
    environment = os.environ | {"SLURM_SANDBOX": str(tmp_path_factory.mktemp("slurm"))}

    def call(*arguments, **options):
        return subprocess.run([script, *arguments], env=environment, check=True, **options)

    try:
        call("up")
        yield lambda *command, **options: call("run", *command, **options)
    finally:
        call("down")


def test_the_example_runs_on_slurm(cluster, differing_tables, tmp_path):
    options = [
        "--cores=2",
        "--local-cores=1",
        "--slurm-status-command=squeue",
        "--slurm-no-account",
    ]
    options += ["--slurm-init-seconds-before-status-checks=2", "--seconds-between-status-checks=2"]
    paths = ["--snakefile", PROJECT / "Snakefile", "--profile", PROJECT / "profiles/slurm"]
    cluster(sys.executable, "-m", "snakemake", *paths, *options, cwd=tmp_path)

    jobs = cluster("scontrol", "--oneliner", "show", "job", capture_output=True, text=True).stdout
    (training,) = [job for job in jobs.splitlines() if "Comment=rule_train_wildcards" in job]
    assert "Partition=gpu" in training
    assert re.search(r"TresPerJob=gres.gpu:1", training)
    assert all(("gres" in job) == ("Partition=gpu" in job) for job in jobs.splitlines())
    assert differing_tables(tmp_path / "results") == []
