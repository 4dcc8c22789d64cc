"""Lists the address, checksum and date of each file that came from outside."""

import datetime
from pathlib import Path

from embryome.inputs.download import Receipt, checksum_of
from embryome.steps.inputs.download import write_receipts
from embryome.steps.job import Job
from embryome.tables import read_tables


def local_receipt(path: Path) -> Receipt:
    """A local file's date is that of its last change."""
    status = path.stat()
    changed = datetime.datetime.fromtimestamp(status.st_mtime, datetime.UTC)
    date = changed.isoformat(timespec="seconds")
    return Receipt(str(path), str(path), checksum_of(path), False, status.st_size, date)


def run(job: Job) -> None:
    receipts = [
        local_receipt(path)
        for given in job.input.all("local")
        for path in (sorted(given.iterdir()) if given.is_dir() else [given])
        if path.is_file()
    ]
    if tables := job.input.all("receipts"):
        downloads = read_tables(tables, text=["address", "path", "date"]).drop_duplicates()
        receipts += [Receipt(**row) for row in downloads.to_dict("records")]
    write_receipts(receipts, job.output["sources"])
