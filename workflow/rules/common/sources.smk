# Where each of a dataset's input files comes from: a path, a download or another rule.

import hashlib
import os
from urllib.parse import urlsplit

SIMULATED_SOURCES = {
    "atlas": {
        "counts": "atlas.h5ad",
        "gene_sets": "gene_sets.gmt",
        "transcription_factors": "transcription_factors.txt",
    },
    "lineage": {"counts": "embryos.h5ad", "cells": "cells.tsv", "markers": "markers.tsv"},
}
FILE_KEYS = (
    "counts",
    "cells",
    "transcriptome",
    "gene_sets",
    "transcription_factors",
    "known_network",
)
ONTOLOGY_KEYS = ("annotations", "ontology")


def from_reads(dataset):
    return bool(DATASETS[dataset].get("reads")) and DATASETS[dataset]["counts"] is None


def as_remote(given):
    """A file of the config as a mapping with its `url`, or None if it is a local path."""
    if isinstance(given, str):
        return {"url": given} if "://" in given else None
    return given if given.get("url") else None


def short_digest(value):
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:10]


def download_name(remote):
    name = remote.get("name") or Path(urlsplit(remote["url"]).path).name
    return f"{short_digest([remote['url'], remote.get('checksum')])}/{plain_name(name)}"


def fetched_path(dataset, given):
    if remote := as_remote(given):
        return f"results/{dataset}/downloads/{download_name(remote)}"
    return os.path.expanduser(given).rstrip("/")


def unpacked_path(dataset, given):
    path = fetched_path(dataset, given)
    if path.endswith(".zip"):
        return f"results/{dataset}/unpacked/{short_digest(path)}/{plain_name(Path(path).stem)}"
    return watched(dataset, path)


def is_from_ontology(given):
    return isinstance(given, dict) and bool(given.get("annotations"))


def given_libraries(dataset):
    given = DATASETS[dataset].get("gene_sets") or {}
    return {"gene_sets": given} if isinstance(given, str) else given


def given_files(dataset):
    """Every file that the config names, as the config gives it."""
    settings = DATASETS[dataset]
    given = [*given_libraries(dataset).values(), *settings.get("cell_type_files", [])]
    for key, value in settings.items():
        is_file = key in FILE_KEYS or (isinstance(value, str) and as_remote(value))
        if (
            value
            and is_file
            and key != "gene_sets"
            and (key != "transcriptome" or from_reads(dataset))
        ):
            given.append(value)
    for value in given:
        if is_from_ontology(value):
            yield from (value[key] for key in ONTOLOGY_KEYS)
        elif isinstance(value, str) or as_remote(value):
            yield value


def source_path(dataset, key):
    settings, results = DATASETS[dataset], f"results/{dataset}"
    given = settings.get(key)
    if from_reads(dataset):
        made = {"counts": "reads/counts.h5ad", "cells": "reads/cells.tsv"}
        if settings["reads"] == "simulated":
            made["transcriptome"] = "simulated/transcriptome.fa"
        elif isinstance(given, dict) and not as_remote(given):
            made["transcriptome"] = "reads/transcriptome.fa"
        if key in made:
            return f"{results}/{made[key]}"
    if key == "gene_sets" and given:
        return list(gene_set_libraries(dataset).values())
    if key == "transcription_factors" and is_from_ontology(given):
        return f"{results}/gene_sets/transcription_factors.txt"
    if given:
        return unpacked_path(dataset, given)
    if settings["simulate"] is not None and key in SIMULATED_SOURCES[settings["kind"]]:
        return f"{results}/simulated/{SIMULATED_SOURCES[settings['kind']][key]}"
    return []


def has_source(dataset, key):
    return bool(DATASETS[dataset].get(key) or source_path(dataset, key))


def source(key):
    """An input function for the file behind a config key, or for nothing if it has none."""
    return lambda wildcards: source_path(wildcards.dataset, key)


def gene_set_libraries(dataset):
    """The path of each of an atlas's GMT files, by name."""
    if not given_libraries(dataset) and has_source(dataset, "gene_sets"):
        return {"gene_sets": source_path(dataset, "gene_sets")}
    return {
        name: (
            f"results/{dataset}/gene_sets/{name}.gmt"
            if is_from_ontology(given)
            else unpacked_path(dataset, given)
        )
        for name, given in given_libraries(dataset).items()
    }


def ontology_file(key):
    """An input function for the annotations or the ontology of a library, or of the factors."""

    def path(wildcards):
        settings, library = DATASETS[wildcards.dataset], wildcards.get("library")
        given = settings["gene_sets"][library] if library else settings["transcription_factors"]
        return unpacked_path(wildcards.dataset, given[key])

    return path


def file_with_digest(wildcards):
    paths = [fetched_path(wildcards.dataset, given) for given in given_files(wildcards.dataset)]
    chosen = {path for path in paths if short_digest(path) == wildcards.digest}
    return watched(wildcards.dataset, chosen)


def cell_type_tables(wildcards):
    paths = [
        fetched_path(wildcards.dataset, given)
        for given in DATASETS[wildcards.dataset]["cell_type_files"]
    ]
    return [f"results/{wildcards.dataset}/cell_types/{short_digest(path)}.tsv" for path in paths]


def downloading(params):
    """How patiently a file is fetched does not change it."""
    return with_untracked(
        params, lambda wildcards: dict(download=DATASETS[wildcards.dataset]["download"])
    )


def download_params():
    def address(wildcards):
        remotes = filter(None, map(as_remote, given_files(wildcards.dataset)))
        by_name = {download_name(remote): remote for remote in remotes}
        return dict(remote=by_name[f"{wildcards.digest}/{wildcards.name}"])

    return with_untracked(downloading(step("inputs.download", fetches=True)), address)


def local_sources(wildcards):
    given = [given for given in given_files(wildcards.dataset) if not as_remote(given)]
    paths = sorted({fetched_path(wildcards.dataset, path) for path in given})
    return watched(wildcards.dataset, paths)


def download_receipts(wildcards):
    dataset = wildcards.dataset
    remotes = filter(None, map(as_remote, given_files(dataset)))
    names = dict.fromkeys(map(download_name, remotes))
    receipts = [f"results/{dataset}/downloads/receipts/{name}.tsv" for name in names]
    return receipts + (read_receipts(dataset) if from_reads(dataset) else [])


def source_record(dataset):
    """A simulated dataset has nothing to record."""
    if any(given_files(dataset)) or DATASETS[dataset].get("reads") == "archive":
        yield "tables/sources.tsv"


def shipped(name):
    """An input function for a file of resources/."""
    return lambda wildcards: watched(wildcards.dataset, resource(name))
