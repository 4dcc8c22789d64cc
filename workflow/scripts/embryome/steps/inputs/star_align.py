"""Aligns one batch of runs."""

from pathlib import Path

from embryome.inputs.reads.batches import files_of_batch
from embryome.inputs.reads.star import align
from embryome.steps.job import Job
from embryome.store.alignments import write_batch


def run(job: Job) -> None:
    table, receipts = Path(job.settings["runs"]), job.input.all("receipts")
    runs = files_of_batch(table, job.wildcards["batch"], receipts=receipts)
    aligned = align(runs, job.input["index"], **job.settings["star"], threads=job.threads)
    write_batch(job.output["counts"], **vars(aligned))
