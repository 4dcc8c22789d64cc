"""Runs an atlas's steps in this process, which spares each one the start of Python and torch."""

import importlib
import io
from dataclasses import dataclass
from pathlib import Path

import yaml

from embryome.settings.resolve import load_schemas, resolve
from embryome.steps.job import Files, Job
from embryome.tables import read_table

PROJECT = Path(__file__).parents[1]
PATHS = {
    "counts": "counts.h5ad",
    "cells": "cells.tsv",
    "totals": "qc_cells.tsv",
    "genes": "qc_genes.tsv",
    "sample": "sample.npz",
    "known": "known.npz",
    "networks": "networks.parquet",
}


def atlas_settings(dataset):
    def read(path):
        return yaml.safe_load((PROJECT / path).read_text())

    schemas = load_schemas(lambda name: read(f"workflow/schemas/{name}"))
    config = {"datasets": {"atlas": dataset}}
    return resolve(config, read("config/config.yaml"), schemas)[1]["atlas"]


@dataclass
class Atlas:
    folder: Path
    settings: dict

    def run(self, step, inputs, outputs, settings=None, **wildcards):
        """Files are written as `name` or `name=path`, with spaces between them."""

        def files(text):
            named = {}
            for name, _, path in (item.partition("=") for item in text.split()):
                named.setdefault(name, []).append(
                    str(self.folder / (path or PATHS.get(name, name)))
                )
            return Files(named)

        self.folder.mkdir(parents=True, exist_ok=True)
        wildcards["dataset"] = "atlas"
        settings = self.settings | (settings or {})
        job = Job(
            step,
            files(inputs),
            files(outputs),
            wildcards,
            settings,
            code="0",
            console=io.StringIO(),
        )
        importlib.import_module(f"embryome.steps.{step}").run(job)

    def table(self, name):
        return read_table(self.folder / PATHS.get(name, name))

    def simulate(self):
        truth = "gene_sets transcription_factors true_genes true_gene_sets true_trends"
        design = PROJECT / "resources/zebrahub_design.tsv"
        self.run("atlas.simulate", f"design={design}", f"counts=source.h5ad {truth}")
        self.tokenize("source.h5ad")

    def tokenize(self, source):
        self.run("inputs.atlas_counts", f"counts={source}", "counts")
        self.run("inputs.atlas_cells", f"counts={source} stored=counts.h5ad", "cells")
        self.run("atlas.qc", "counts", "cells=qc_cells.tsv genes steps")
        self.run("atlas.tokenize", "counts cells=qc_cells.tsv genes", "tokens coverage")

    def train(self):
        self.run("atlas.train", "tokens", "model curve")
        self.run(
            "atlas.untrained_model", "model tokens", "model=untrained embeddings=untrained.npz"
        )

    def networks_as_in_the_paper(self):
        for stage in self.settings["stages"]:
            self.run("atlas.attention", "model tokens cells", "attention=all.npz", stage=stage)
            self.run("atlas.attention_network", "attention=all.npz", "edges")
            outputs = f"network={stage} genes=nodes degrees graphml"
            self.run("atlas.network_topology", "edges attention=all.npz", outputs, stage=stage)
        each = " ".join(f"topology={stage}" for stage in self.settings["stages"])
        self.run("atlas.gather", each, "topology")

    def controls(self):
        self.run(
            "atlas.equal_depth", "counts tokens cells totals genes", "tokens=thinned sample design"
        )
        self.run("atlas.known_network", "tokens planted=true_genes", "known")
        self.run("atlas.control_networks", "model untrained tokens thinned sample", "networks")
        self.run("atlas.control_measures", "networks known", "measures", part="0")
        self.run(
            "atlas.hourglass_controls", "measures design topology", "networks=drawn levels waists"
        )
