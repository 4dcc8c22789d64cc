"""Where each of a dataset's input files comes from."""

SIMULATED_SOURCES = {
    "atlas": {
        "counts": "atlas.h5ad",
        "gene_sets": "gene_sets.gmt",
        "transcription_factors": "transcription_factors.txt",
    },
    "lineage": {"counts": "embryos.h5ad", "cells": "cells.tsv", "markers": "markers.tsv"},
}


def source_path(dataset, key):
    settings = DATASETS[dataset]
    if settings.get(key) is not None:
        return settings[key]
    if settings["simulate"] is not None and key in SIMULATED_SOURCES[settings["kind"]]:
        return f"results/{dataset}/simulated/{SIMULATED_SOURCES[settings['kind']][key]}"
    return []


def has_source(dataset, key):
    return bool(source_path(dataset, key))


def source(key):
    """An input function for the file behind a config key, or for nothing if it has none."""
    return lambda wildcards: source_path(wildcards.dataset, key)


def gene_set_libraries(dataset):
    """The path of each of an atlas's GMT files, by name."""
    return {"gene_sets": source_path(dataset, "gene_sets")} if has_source(dataset, "gene_sets") else {}
