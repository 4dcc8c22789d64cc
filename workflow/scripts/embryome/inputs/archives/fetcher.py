"""Several downloads, and the receipts that say where each file came from."""

import datetime
import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.archives import figshare
from embryome.inputs.archives.download import (
    BadAnswerError,
    Downloader,
    Receipt,
    Remote,
    checksum_of,
    file_name,
    is_url,
)


def receipt_table(receipts: Iterable[Receipt]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, receipts), columns=[field.name for field in fields(Receipt)])


class Fetcher:
    def __init__(self, download: Mapping[str, Any], console: TextIO) -> None:
        """`download` is that section of the config, and `console` shows the progress."""
        self.downloader = Downloader(**download, console=console)
        self.fetched: list[Receipt] = []

    def receipts(self) -> pd.DataFrame:
        return receipt_table(self.fetched)

    def get(self, remote: Remote, check: Callable[[Path], object] | None = None) -> Path:
        """The downloaded file, or the local one that stands in for it."""
        if is_url(remote.url):
            self.fetched.append(self.downloader.fetch(remote, check=check))
            return Path(self.fetched[-1].path)
        path = Path(remote.url).expanduser()
        try:
            if check:
                check(path)
        except BadAnswerError as error:
            raise InputError(f"{path} is {error}.") from None
        return path

    def get_source(self, given: Mapping[str, str], *, name: str) -> Path:
        """A file as the config gives it: a `url`, and perhaps a `checksum` or a `listing`."""
        remote = Remote(given["url"], name, given.get("checksum") or "")
        if (article := given.get("listing")) and not remote.checksum:
            listing = Remote(figshare.complete_listing(article), "files.json")
            files = figshare.read_listing(self.get(listing, figshare.read_listing))
            remote = figshare.with_listed_checksum(remote, files)
            if not remote.checksum:
                logging.getLogger(__name__).info(f"{article} gives no checksum for {remote.url}.")
        return self.get(remote)

    def get_reads(self, runs: Iterable[Iterable[Mapping[str, str]]]) -> None:
        """Each mate has a `fastq`, an `md5` and `bytes`. A local one is left where it is."""
        for mate in (mate for mates in runs for mate in mates):
            if is_url(url := mate["fastq"]):
                checksum = mate["md5"] and f"md5:{mate['md5']}"
                self.get(Remote(url, file_name(url), checksum, int(mate["bytes"] or 0)))


def local_receipt(path: Path) -> Receipt:
    """A local file's date is that of its last change."""
    status = path.stat()
    changed = datetime.datetime.fromtimestamp(status.st_mtime, datetime.UTC)
    date = changed.isoformat(timespec="seconds")
    return Receipt(str(path), str(path), checksum_of(path), False, status.st_size, date)


def source_table(local: Iterable[Path], downloads: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """A row for each local file, or each file of a local folder, and for each download."""
    receipts = [
        local_receipt(path)
        for given in local
        for path in (sorted(given.iterdir()) if given.is_dir() else [given])
        if path.is_file()
    ]
    rows = (Receipt(**row) for table in downloads for row in table.to_dict("records"))
    return receipt_table([*receipts, *dict.fromkeys(rows)])
