"""Times the CPU rules of a simulated atlas of the paper's size: `whole_atlas.py FOLDER [CORES]`.

It builds everything once, with a narrow model, and then times a rerun of the CPU rules. Those that
a GPU rule waits for cannot rerun alone, so their times from the first pass are added one by one.
That pass takes about two hours without a GPU, and is kept in FOLDER, which needs 8 GB.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml

from harness import PROJECT
from workflow_runs import seconds_by_rule, snakemake_command, timed_run

GENES, SETS = 28_677, 4_492  # as many sets as zebrafish have in GO Biological Process
BEFORE_A_GPU_RULE = {
    *("record_sources", "validate_atlas", "mark_validated", "atlas_counts", "atlas_cells"),
    *("qc", "tokenize", "equal_depth", "judge_model", "accept_model"),
    *("network_topology", "plan_perturbations"),
}
DATASET = {
    "extends": "simulated-atlas",
    "preset": "paper",
    "simulate": {
        "cells": 112_400,
        "genes": GENES,
        "cell_types": 154,
        "depth": 40_000,
        "cell_imbalance": 1,
        "depth_imbalance": 1,
    },
    "gene_sets": "library.gmt",
    "model": {"width": 32, "heads": 1, "feed_forward": 64, "dropout": 0},
    "training": {"epochs": 1, "learning_rate": 0.004, "start": "informed"},
    "similarity": {"max_pooled_sd": 0.2},
}


def write_library(path: Path) -> None:
    """A program's genes lie side by side, so the sets from a narrow window are often enriched."""
    rng, lines = np.random.default_rng(0), []
    for index, size in enumerate(rng.lognormal(3.2, 1.3, SETS).clip(5, 5000).astype(int)):
        window = GENES if index % 2 else 4 * size
        genes = rng.integers(GENES - window + 1) + rng.choice(window, size, replace=False)
        kind = ("development", "metabolic process", "signaling")[index % 3]
        lines.append("\t".join([f"{kind} {index}", "", *(f"gene{gene + 1}" for gene in genes)]))
    path.write_text("\n".join(lines) + "\n")


def main(place: str, cores: str = "2") -> None:
    folder = Path(place)
    if not (folder / "config.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_library(folder / "library.gmt")
        (folder / "config.json").write_text(json.dumps({"datasets": {"paper-size": DATASET}}))
    command = snakemake_command(cores)
    subprocess.run(command, cwd=folder, check=True)

    profile = yaml.safe_load((PROJECT / "profiles/slurm/config.yaml").read_text())
    untimed, results = {*profile["set-resources"], "simulate_atlas"}, folder / "results/paper-size"
    later = set(seconds_by_rule(results).index) - untimed - BEFORE_A_GPU_RULE
    seconds, peak = timed_run([*command, "--forcerun", *later], folder)

    by_rule = seconds_by_rule(results).drop(untimed, errors="ignore")
    earlier = by_rule.filter(BEFORE_A_GPU_RULE).sum()
    print(by_rule.head(15))
    print(f"{earlier:.0f} s + {seconds:.0f} s, and {peak:.1f} GB. The target is 600 s and 8 GB.")


if __name__ == "__main__":
    main(*sys.argv[1:])
