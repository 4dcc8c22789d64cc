"""Counts GPUs without torch. The Snakefile loads this by path, so it imports no other module."""

import os
import shutil
import subprocess
from itertools import takewhile

VISIBLE = "CUDA_VISIBLE_DEVICES"
SLURM_GRANTS = ("SLURM_JOB_GPUS", "SLURM_STEP_GPUS", "SLURM_GPUS_ON_NODE")


def slurm_granted_gpus() -> bool:
    return any(map(os.environ.get, SLURM_GRANTS))


def gpus_are_withheld() -> bool:
    """Whether this process was told to leave the machine's GPUs alone."""
    if VISIBLE in os.environ:
        return not os.environ[VISIBLE].strip()
    return "SLURM_JOB_ID" in os.environ and not slurm_granted_gpus()


def listed_by_driver() -> list[str]:
    """A line for each card, as `GPU 0: name (UUID: GPU-...)`, and indented ones for MIG parts."""
    try:
        return subprocess.check_output(
            ["nvidia-smi", "-L"], text=True, errors="replace", stderr=subprocess.DEVNULL, timeout=60
        ).splitlines()
    except (OSError, subprocess.SubprocessError):
        return []


def count_gpus() -> int:
    """The NVIDIA GPUs that this process may use, whether or not torch can run on them."""
    if gpus_are_withheld() or not shutil.which("nvidia-smi"):
        return 0
    lines = listed_by_driver()
    cards = sum(line.startswith("GPU ") for line in lines)
    if not cards:
        return int(slurm_granted_gpus())  # whose driver is then broken
    if VISIBLE not in os.environ:
        return cards

    def exists(name: str) -> bool:
        if name.startswith(("GPU-", "MIG-")):
            return any(f"UUID: {name}" in line for line in lines)
        return name.isdecimal() and int(name) < cards

    # CUDA stops at the first name that is no GPU, and shows a process only one MIG part.
    names = set(takewhile(exists, map(str.strip, os.environ[VISIBLE].split(","))))
    return 1 if any(name.startswith("MIG-") for name in names) else len(names)
