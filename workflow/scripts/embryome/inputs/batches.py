"""Reads the table of runs with the standard library, which is all that STAR's env has."""

import csv
from pathlib import Path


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
