"""Where each of a dataset's input files comes from: a path, a download or another rule.

The launcher loads this file by path, so it imports nothing from the package.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

SIMULATED = {
    "atlas": {
        "counts": "atlas.h5ad",
        "gene_sets": "gene_sets.gmt",
        "transcription_factors": "transcription_factors.txt",
    },
    "lineage": {"counts": "embryos.h5ad", "cells": "cells.tsv", "markers": "markers.tsv"},
}
FILE_KEYS = ("counts", "cells", "transcriptome", "transcription_factors", "known_network")
ONTOLOGY_KEYS = ("annotations", "ontology")
FACTORS = "transcription_factors.txt"

# A path, an address, a mapping with a `url`, or one with the `ONTOLOGY_KEYS`.
Given = Any
# The FASTQ addresses or paths of each batch.
Batches = Mapping[str, list[str]]


def as_remote(given: Given) -> dict[str, str] | None:
    """A file of the config as a mapping with its `url`, or None if it is a local path."""
    if isinstance(given, str):
        return {"url": given} if "://" in given else None
    return given if given.get("url") else None


def is_from_ontology(given: Given) -> bool:
    return isinstance(given, dict) and bool(given.get("annotations"))


def short_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]


def expanded(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (pathlib raises for an unknown user)


class Sources:
    def __init__(
        self,
        dataset: str,
        settings: Mapping[str, Any],
        *,
        watched: Callable[[str, str], str],
        plain_name: Callable[[str], str],
    ) -> None:
        """`watched` gives the input that stands for a dataset's file."""
        self.settings, self.results, self.plain_name = settings, f"results/{dataset}", plain_name
        self.watched: Callable[[str], str] = lambda path: watched(dataset, path)
        self.from_reads = bool(settings.get("reads")) and settings["counts"] is None
        self.from_archive = settings.get("reads") == "archive"

    def libraries_given(self) -> dict[str, Given]:
        given = self.settings.get("gene_sets") or {}
        return {"gene_sets": given} if isinstance(given, str) else given

    def files_given(self) -> Iterator[Given]:
        """Every file that the config names, as the config gives it."""
        given = [*self.libraries_given().values(), *self.settings.get("cell_type_files", [])]
        for key, value in self.settings.items():
            is_file = key in FILE_KEYS or (isinstance(value, str) and as_remote(value))
            is_unused = key == "transcriptome" and not self.from_reads
            if value and is_file and key != "gene_sets" and not is_unused:
                given.append(value)
        for value in given:
            if is_from_ontology(value):
                yield from (value[key] for key in ONTOLOGY_KEYS)
            elif isinstance(value, str) or as_remote(value):
                yield value

    def download_name(self, remote: Mapping[str, str]) -> str:
        name = remote.get("name") or Path(urlsplit(remote["url"]).path).name
        return f"{short_digest([remote['url'], remote.get('checksum')])}/{self.plain_name(name)}"

    def downloads(self) -> dict[str, dict[str, str]]:
        """Each address of the config, by its name under downloads/."""
        remotes = filter(None, map(as_remote, self.files_given()))
        return {self.download_name(remote): remote for remote in remotes}

    def fetched(self, given: Given) -> str:
        if remote := as_remote(given):
            return f"{self.results}/downloads/{self.download_name(remote)}"
        return expanded(given).rstrip("/")

    def unpacked(self, given: Given) -> str:
        if (path := self.fetched(given)).endswith(".zip"):
            name = self.plain_name(Path(path).stem)
            return f"{self.results}/unpacked/{short_digest(path)}/{name}"
        return self.watched(path)

    def with_digest(self, digest: str) -> list[str]:
        """The file that a result is named after."""
        paths = set(map(self.fetched, self.files_given()))
        return [self.watched(path) for path in paths if short_digest(path) == digest]

    def made_from_reads(self) -> dict[str, str]:
        if not self.from_reads:
            return {}
        made = {"counts": "reads/counts.h5ad", "cells": "reads/cells.tsv"}
        given = self.settings["transcriptome"]
        if self.settings["reads"] == "simulated":
            made["transcriptome"] = "simulated/transcriptome.fa"
        elif isinstance(given, dict) and not as_remote(given):
            made["transcriptome"] = "reads/transcriptome.fa"
        return made

    def path(self, key: str) -> str | list[str]:
        """The file behind a config key, which is an empty list if it has none."""
        given, simulated = self.settings.get(key), SIMULATED[self.settings["kind"]]
        if made := self.made_from_reads().get(key):
            return f"{self.results}/{made}"
        if key == "gene_sets" and given:
            return list(self.libraries().values())
        if key == "transcription_factors" and is_from_ontology(given):
            return f"{self.results}/gene_sets/{FACTORS}"
        if given:
            return self.unpacked(given)
        if self.settings["simulate"] is not None and key in simulated:
            return f"{self.results}/simulated/{simulated[key]}"
        return []

    def has(self, key: str) -> bool:
        return bool(self.settings.get(key) or self.path(key))

    def libraries(self) -> dict[str, str]:
        """The path of each of an atlas's GMT files, by name."""
        if not self.libraries_given() and self.has("gene_sets"):
            return {"gene_sets": str(self.path("gene_sets"))}
        return {
            name: f"{self.results}/gene_sets/{name}.gmt"
            if is_from_ontology(given)
            else self.unpacked(given)
            for name, given in self.libraries_given().items()
        }

    def ontology_given(self, name: str) -> Given:
        """What the config says of a file under gene_sets/."""
        if name == FACTORS:
            return self.settings["transcription_factors"]
        return self.settings["gene_sets"][name.removesuffix(".gmt")]

    def ontology_files(self, name: str) -> dict[str, str]:
        return {key: self.unpacked(self.ontology_given(name)[key]) for key in ONTOLOGY_KEYS}

    def cell_type_tables(self) -> list[str]:
        paths = map(self.fetched, self.settings["cell_type_files"])
        return [f"{self.results}/cell_types/{short_digest(path)}.tsv" for path in paths]

    def local_files(self) -> list[str]:
        paths = {self.fetched(given) for given in self.files_given() if not as_remote(given)}
        return [self.watched(path) for path in sorted(paths)]

    def is_recorded(self) -> bool:
        """A simulated dataset has nothing to record."""
        return any(self.files_given()) or self.from_archive

    def sheet_of_reads(self) -> str:
        if self.from_archive and not self.settings["cells"]:
            return f"{self.results}/reads/archive_cells.tsv"
        if self.settings["reads"] == "simulated":
            return f"{self.results}/simulated/read_cells.tsv"
        return self.unpacked(self.settings["cells"])

    def local_archive_files(self) -> list[str]:
        archive = self.settings["archive"]
        return [
            self.watched(expanded(archive[key].replace("{accession}", accession)))
            for key in ("sdrf", "idf")
            if archive[key] and not as_remote(archive[key])
            for accession in archive["accessions"]
        ]

    def batch_inputs(self, batch: str, files: list[str]) -> dict[str, list[str]]:
        """A batch's local FASTQ files, and the receipts of its others."""
        reads = [self.watched(path) for path in files if not as_remote(path)]
        return {"reads": reads, "receipts": self.batch_receipts({batch: files})}

    def batch_receipts(self, batches: Batches) -> list[str]:
        remote = [batch for batch, files in batches.items() if any(map(as_remote, files))]
        return [f"{self.results}/reads/receipts/{batch}.tsv" for batch in remote]

    def receipts(self, batches: Batches) -> list[str]:
        """Those of every download."""
        names = [f"downloads/receipts/{name}.tsv" for name in self.downloads()]
        if self.from_reads and self.from_archive and not self.settings["cells"]:
            names.append("reads/archive_receipts.tsv")
        if self.made_from_reads().get("transcriptome") == "reads/transcriptome.fa":
            names.append("reads/transcriptome_receipts.tsv")
        return [f"{self.results}/{name}" for name in names] + self.batch_receipts(batches)
