"""Fetches one address of the config, and links to the kept file."""

import os

from embryome.inputs.archives.fetcher import Fetcher
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    fetcher, link = Fetcher(job.settings["download"], job.console), job.output["file"]
    kept = fetcher.get_source(job.settings["remote"], name=job.wildcards["name"])
    link.symlink_to(os.path.relpath(kept.resolve(), link.parent.resolve()))
    write_table(fetcher.receipts(), job.output["receipts"])
