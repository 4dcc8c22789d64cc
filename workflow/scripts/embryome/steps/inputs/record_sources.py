"""Lists the address, checksum and date of each file that came from outside."""

from embryome.inputs.archives.fetcher import source_table
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    downloads = [read_table(path, text=["path", "date"]) for path in job.input.all("receipts")]
    write_table(source_table(job.input.all("local"), downloads), job.output["sources"])
