"""Reads the table of runs with the standard library, which is all that STAR's env has."""

import csv
from collections.abc import Iterable
from pathlib import Path

from embryome.errors import InputError


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def runs_of_batch(path: Path, batch: str) -> list[list[dict[str, str]]]:
    """Each run's one or two mates, with their `fastq`, `md5` and `bytes`."""
    return [
        [
            {name: row[f"{name}_{mate}"] for name in ("fastq", "md5", "bytes")}
            for mate in (1, 2)
            if row[f"fastq_{mate}"]
        ]
        for row in read_rows(path)
        if row["batch"] == batch
    ]


def files_of_batch(path: Path, batch: str, *, receipts: Iterable[Path]) -> list[list[Path]]:
    """Each run's FASTQ files on this machine. The receipts say where the downloads lie."""
    fetched = {row["address"]: row["path"] for table in receipts for row in read_rows(table)}
    if gone := [file for file in fetched.values() if not Path(file).exists()]:
        raise InputError(f"{gone[0]} was removed. Run again with `--forcerun download_reads`.")
    return [
        [Path(fetched.get(mate["fastq"], mate["fastq"])) for mate in mates]
        for mates in runs_of_batch(path, batch)
    ]
