"""Fetches the FASTQ files of one batch."""

from pathlib import Path

from embryome.inputs.batches import runs_of_batch
from embryome.inputs.download import Remote, file_name, is_url
from embryome.steps.inputs.download import Fetcher, write_receipts
from embryome.steps.job import Job


def run(job: Job) -> None:
    fetcher = Fetcher(job)
    for mates in runs_of_batch(Path(job.settings["runs"]), job.wildcards["batch"]):
        for mate in mates:
            if is_url(url := mate["fastq"]):
                checksum = mate["md5"] and f"md5:{mate['md5']}"
                fetcher.get(Remote(url, file_name(url), checksum, int(mate["bytes"] or 0)))
    write_receipts(fetcher.receipts, job.output["receipts"])
