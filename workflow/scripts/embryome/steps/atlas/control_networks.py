"""The pruned network of every control, draw and stage: one row group each."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from embryome.arrays import Ints
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.controls import (
    Builder,
    DrawnNetwork,
    SampledCounts,
    by_attention,
    by_coexpression,
    drawn_networks,
)
from embryome.atlas.networks.rivals import RankProximity
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens

TYPES = [*[pa.int64()] * 4, *[pa.list_(pa.int32())] * 3, pa.list_(pa.float32())]
SCHEMA = pa.schema([("control", pa.string()), *zip(DrawnNetwork._fields, TYPES, strict=True)])


def controls(job: Job) -> Iterator[tuple[str, Builder, Tokens, Ints]]:
    def encoder_in(folder: Path) -> Encoder:
        return load_encoder(folder, device=job.settings["device"], **job.settings["inference"])

    per_gene, sample = job.settings["attention"]["edges_per_gene"], np.load(job.input["sample"])
    whole, thinned = read_tokens(job.input["tokens"]), read_tokens(job.input["thinned"])
    trained, draws = (
        load_encoder(
            job.input["model"], device=job.settings["device"], **job.settings["inference"]
        ),
        sample["balanced"],
    )
    yield names.EQUAL_CELLS, by_attention(trained, whole, per_gene=per_gene), whole, draws

    encoders = {
        names.BALANCED: trained,
        names.PERMUTED: trained,
        names.UNTRAINED: encoder_in(job.input["untrained"]),
        names.RANK_PROXIMITY: RankProximity(trained.weights, trained.layers, trained.heads),
    }
    seeds = job.settings["controls"]["training_seeds"]
    for seed, folder in zip(seeds, job.input.all("retrained"), strict=True):
        encoders[f"{names.SEED} {seed}"] = encoder_in(folder)
    for name, encoder in encoders.items():
        cells = sample["permuted"] if name == names.PERMUTED else draws
        yield name, by_attention(encoder, thinned, per_gene=per_gene), thinned, cells

    counts = SampledCounts(*(sample[key] for key in ("cells", "indptr", "indices", "data")))
    build = by_coexpression(counts, per_gene=per_gene, device=trained.device)
    yield names.COEXPRESSION, build, thinned, draws


def run(job: Job) -> None:
    min_occurrences = job.settings["attention"]["min_occurrences"]
    with pq.ParquetWriter(job.output["networks"], SCHEMA) as writer:
        for name, build, tokens, draws in controls(job):
            print(
                "{}: {} draws of {} stages with {:,} cells".format(name, *draws.shape), flush=True
            )
            for network in drawn_networks(build, tokens, draws, min_occurrences=min_occurrences):
                row = {"control": name, **network._asdict()}
                writer.write_table(pa.Table.from_pylist([row], SCHEMA))
