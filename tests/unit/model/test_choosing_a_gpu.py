"""Counting, choosing and sharing GPUs, with a made-up `nvidia-smi` and a mocked torch."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from embryome.errors import InputError
from embryome.gpus import SLURM_GRANTS, VISIBLE, count_gpus
from embryome.model import cards
from embryome.model.hardware import choose_device

WORKFLOW = Path(__file__).parents[3] / "workflow"
LISTING = """GPU 0: Tesla V100-SXM2-16GB (UUID: GPU-aa11)
GPU 1: NVIDIA A100-SXM4-40GB (UUID: GPU-bb22)
  MIG 3g.20gb     Device  0: (UUID: MIG-cc33)
  MIG 3g.20gb     Device  1: (UUID: MIG-dd44)"""
NO_KERNELS = "CUDA error: no kernel image is available for execution on the device\nMore advice"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12020)."


@pytest.fixture(autouse=True)
def driver(tmp_path, monkeypatch):
    """A machine with two cards, outside any SLURM job."""
    for name in (VISIBLE, "SLURM_JOB_ID", *SLURM_GRANTS):
        monkeypatch.delenv(name, raising=False)
    program = tmp_path / "nvidia-smi"
    program.write_text(f"#!/bin/sh\necho '{LISTING}'\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    cards.claim_card.cache_clear()
    yield program
    cards.claim_card.cache_clear()


def pretend_torch(monkeypatch, *, build="13.0", available=True, count=1, error=None):
    """Returns the list of the devices that a kernel was run on."""
    ones, tried = torch.ones, []

    def kernel(size, device):
        tried.append(device)
        if error:
            raise error
        return ones(size)

    monkeypatch.setattr(torch.version, "cuda", build)
    monkeypatch.setattr(torch, "ones", kernel)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: count * available)
    monkeypatch.setattr(torch.cuda, "set_device", lambda device: None)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "a made-up card")
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda n: SimpleNamespace(uuid=n))
    return tried


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, 2),
        ({VISIBLE: "1"}, 1),
        ({VISIBLE: "1, 0"}, 2),
        ({VISIBLE: "0,1,2,3"}, 2),
        ({VISIBLE: "0,-1,1"}, 1),
        ({VISIBLE: "GPU-bb,GPU-aa11"}, 2),
        ({VISIBLE: "MIG-cc33,MIG-dd44"}, 1),
        *(({VISIBLE: none}, 0) for none in ("", "-1", "NoDevFiles", "GPU-ee55")),
        ({"SLURM_JOB_ID": "7"}, 0),
        ({"SLURM_JOB_ID": "7", VISIBLE: "0"}, 1),
        ({"SLURM_JOB_ID": "7", "SLURM_JOB_GPUS": "0,1"}, 2),
    ],
)
def test_only_the_gpus_that_may_be_used_count(monkeypatch, environment, expected):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert count_gpus() == expected


def test_a_machine_with_no_driver_has_no_gpu(driver, monkeypatch):
    driver.write_text("#!/bin/sh\necho 'No devices were found'\nexit 6\n")
    assert count_gpus() == 0
    monkeypatch.setenv("PATH", str(driver.parent / "empty"))
    assert count_gpus() == 0
    pretend_torch(monkeypatch, available=False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match="finds no GPU"):
        choose_device("cuda")


def test_a_granted_gpu_counts_though_its_driver_is_broken(driver, monkeypatch):
    driver.write_text("#!/bin/sh\necho 'Driver/library version mismatch'\nexit 18\n")
    monkeypatch.setenv("SLURM_JOB_GPUS", "3")
    assert count_gpus() == 1


@pytest.mark.parametrize(("name", "value"), [(VISIBLE, ""), ("SLURM_JOB_ID", "7")])
def test_a_gpu_that_was_not_granted_is_left_alone(monkeypatch, name, value):
    tried = pretend_torch(monkeypatch)
    monkeypatch.setenv(name, value)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match="finds no GPU"):
        choose_device("cuda")
    assert not tried


@pytest.mark.parametrize("requested", ["auto", "cuda"])
def test_a_working_gpu_is_tried_and_taken(monkeypatch, requested):
    tried = pretend_torch(monkeypatch)
    assert [choose_device(requested)] == tried == [torch.device("cuda", 0)]


@pytest.mark.parametrize("requested", ["auto", "cuda"])
@pytest.mark.parametrize(
    ("state", "message"),
    [
        ({"error": RuntimeError(NO_KERNELS)}, r"no kernel image.*device\).*\+cu126"),
        ({"error": RuntimeError(OLD_DRIVER), "available": False}, r"too old.*\+cu126"),
        ({"error": RuntimeError("CUDA error: out of memory")}, "Another program holds it"),
    ],
)
def test_an_unusable_gpu_is_an_error_with_a_way_out(monkeypatch, requested, state, message):
    pretend_torch(monkeypatch, **state)
    with pytest.raises(InputError, match=f"{message}.*`device: cpu`"):
        choose_device(requested)
    assert choose_device("cpu").type == "cpu"


@pytest.mark.skipif(torch.backends.cuda.is_built(), reason="needs a CPU build of torch")
def test_a_cpu_build_inside_a_gpu_allocation_is_an_error(monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    monkeypatch.setenv(VISIBLE, "0")
    with pytest.raises(InputError, match=r"CPU build.*cu126.*cu130.*`device: cpu`"):
        choose_device("auto")


def test_jobs_spread_over_the_cards_and_a_finished_job_frees_its_own(monkeypatch):
    pretend_torch(monkeypatch, count=3)
    code = "import fcntl, sys; fcntl.flock(f := open(sys.argv[1], 'w'), fcntl.LOCK_EX); print()"
    first = Path(tempfile.gettempdir(), f"embryome-{os.getuid()}-0-0.lock")

    def new_job():
        cards.claim_card.cache_clear()
        return choose_device("auto").index

    command = [sys.executable, "-uc", f"{code}; sys.stdin.read()", first]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        assert [new_job() for _ in range(4)] == [1, 2, 0, 1]
        assert choose_device("auto").index == 1  # a job keeps its card
    assert [new_job() for _ in range(2)] == [0, 2]


SNAKEFILE = """
import runpy
launcher_module = lambda name: runpy.run_path({workflow!r} + "/scripts/embryome/" + name)
include: {workflow!r} + "/rules/common/gpus.smk"
onstart:
    print("Kept off a cluster:", workflow.resource_scopes.is_local("gpu"))
rule all:
    input: expand("{{n}}.done", n=range(3))
rule work:
    output: touch("{{n}}.done")
    resources: gpu=1
    shell: "true"
"""


@pytest.mark.parametrize(
    ("environment", "options", "at_once"),
    [
        ({}, [], 2),
        ({VISIBLE: "0"}, ["--resources", "gpu=3"], 3),
        ({VISIBLE: ""}, [], 3),
    ],
    ids=["two cards", "the user's limit", "no card"],
)
def test_a_local_run_starts_one_job_per_gpu(tmp_path, environment, options, at_once):
    (tmp_path / "Snakefile").write_text(SNAKEFILE.format(workflow=str(WORKFLOW)))
    command = [sys.executable, "-m", "snakemake", "--cores=4", "--scheduler=greedy", *options]
    run = subprocess.run(
        command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert run.stderr.split("Execute ")[1].startswith(f"{at_once} jobs")
    assert f"Kept off a cluster: {at_once == 2}" in run.stdout  # but not the user's own limit
