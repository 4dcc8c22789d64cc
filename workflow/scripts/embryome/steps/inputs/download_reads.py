"""Fetches the FASTQ files of one batch."""

from pathlib import Path

from embryome.inputs.archives.fetcher import Fetcher
from embryome.inputs.reads.batches import runs_of_batch
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    fetcher = Fetcher(job.settings["download"], job.console)
    fetcher.get_reads(runs_of_batch(Path(job.settings["runs"]), job.wildcards["batch"]))
    write_table(fetcher.receipts(), job.output["receipts"])
