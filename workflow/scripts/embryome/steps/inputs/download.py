"""Fetches one address of the config, and links to the kept file."""

import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.download import BadAnswerError, Downloader, Receipt, Remote, is_url
from embryome.inputs.figshare import complete_listing, read_listing, with_listed_checksum
from embryome.steps.job import Job
from embryome.tables import write_table


class Fetcher:
    """A job's downloads, and their receipts."""

    def __init__(self, job: Job) -> None:
        self.downloader = Downloader(**job.settings["download"], console=job.console)
        self.receipts: list[Receipt] = []

    def get(self, remote: Remote, check: Callable[[Path], object] | None = None) -> Path:
        """The downloaded file, or the local one that stands in for it."""
        if is_url(remote.url):
            self.receipts.append(self.downloader.fetch(remote, check=check))
            return Path(self.receipts[-1].path)
        path = Path(remote.url).expanduser()
        try:
            if check:
                check(path)
        except BadAnswerError as error:
            raise InputError(f"{path} is {error}.") from None
        return path


def write_receipts(receipts: Iterable[Receipt], path: Path) -> None:
    columns = [field.name for field in fields(Receipt)]
    write_table(pd.DataFrame(map(asdict, receipts), columns=columns), path)


def run(job: Job) -> None:
    given, fetcher = job.settings["remote"], Fetcher(job)
    remote = Remote(given["url"], job.wildcards["name"], given.get("checksum") or "")
    if given.get("listing") and not remote.checksum:
        address = complete_listing(given["listing"])
        listing = fetcher.get(Remote(address, "files.json"), read_listing)
        remote = with_listed_checksum(remote, read_listing(listing))
        if not remote.checksum:
            job.tell(f"{given['listing']} gives no checksum for {remote.url}.")
    kept, link = fetcher.get(remote), job.output["file"]
    link.symlink_to(os.path.relpath(kept.resolve(), link.parent.resolve()))
    write_receipts(fetcher.receipts, job.output["receipts"])
