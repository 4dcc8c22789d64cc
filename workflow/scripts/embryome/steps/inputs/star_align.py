"""Aligns one batch of runs."""

from pathlib import Path

import numpy as np

from embryome.errors import InputError
from embryome.inputs.batches import read_rows, runs_of_batch
from embryome.inputs.star import align
from embryome.steps.job import Job


def run(job: Job) -> None:
    fetched = {
        row["address"]: row["path"] for path in job.input.all("receipts") for row in read_rows(path)
    }
    if gone := [path for path in fetched.values() if not Path(path).exists()]:
        raise InputError(f"{gone[0]} was removed. Run again with `--forcerun download_reads`.")
    runs = [
        [Path(fetched.get(mate["fastq"], mate["fastq"])) for mate in mates]
        for mates in runs_of_batch(Path(job.settings["runs"]), job.wildcards["batch"])
    ]
    aligned = align(runs, job.input["index"], **job.settings["star"], threads=job.threads)
    counts = np.array(aligned.counts, dtype=np.int64).reshape(-1, 3)
    np.savez(job.output["counts"], reads=aligned.reads, mapped=aligned.mapped, counts=counts)
