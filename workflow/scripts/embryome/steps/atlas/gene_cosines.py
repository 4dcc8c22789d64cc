"""Each gene's cosine moments within each embryo, at this job's share of the time points.

An exact variance needs a gene's embeddings side by side: a running Gram matrix for every gene
would take 17 GB at the paper's size. So the embeddings of one embryo at one time point are held,
and dropped before the next. Too many for memory go through files, a shard of the genes in each.
"""

import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
import torch.nn.functional as F

from embryome.arrays import Ints
from embryome.atlas.similarity.gene_cosines import grouped_moments, plan_shards
from embryome.model.embeddings import gene_embeddings, longest_first
from embryome.model.encoder import Encoder
from embryome.model.hardware import rows_held
from embryome.model.tokens import PAD, Tokens
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.plain_tables import read_columns
from embryome.store.tokens import read_tokens

LEVELS = ("time", "domain", "cell_type")
SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("time", "embryo", "level", "name", "gene")]
    + [("cells", pa.int32()), ("similarity", pa.float32()), ("variance", pa.float32())]
)


def by_shard(
    batches: Iterable[torch.Tensor], shard_of_row: Ints, encoder: Encoder
) -> Iterator[tuple[Ints, torch.Tensor]]:
    """Regroups consecutive batches of rows. Yields each shard's row numbers, and those rows."""
    start = 0
    if not shard_of_row.any():
        held = torch.empty(len(shard_of_row), encoder.width, device=encoder.device)
        for batch in batches:
            held[start : (start := start + len(batch))] = batch
        yield np.arange(len(held)), held
        return
    with tempfile.TemporaryDirectory(prefix="embryome-") as folder:
        for batch in batches:
            rows, shards = batch.cpu().numpy(), shard_of_row[start : (start := start + len(batch))]
            for shard in np.unique(shards):
                with Path(folder, str(shard)).open("ab") as file:
                    file.write(rows[shards == shard].data)
        for shard in np.unique(shard_of_row):
            stored = np.fromfile(Path(folder, str(shard)), np.float32).reshape(-1, encoder.width)
            yield np.flatnonzero(shard_of_row == shard), torch.from_numpy(stored).to(encoder.device)
            del stored


def embryo_tables(
    encoder: Encoder, tokens: Tokens, labels: dict[str, np.ndarray], cells: Ints, *, max_rows: int
) -> Iterator[pa.Table]:
    """The moments of one embryo's `cells` at one time point, at each level that has labels."""
    cells = longest_first(tokens.ids, cells)
    ids = tokens.ids[cells]
    cell_of_row, token_of_row = np.nonzero(ids != PAD)[0], ids[ids != PAD]
    # Beside its embedding, a row has its number and a share of the results.
    max_rows = rows_held(encoder.device, rows=max_rows, row_bytes=4 * encoder.width + 16)
    shard_of_row = plan_shards(np.bincount(token_of_row), max_rows=max_rows)[token_of_row]
    batches = (
        F.normalize(batch.hidden[batch.mask], dim=1)
        for batch in gene_embeddings(encoder, tokens.ids, cells)
    )
    size = tokens.vocabulary.size
    for rows, units in by_shard(batches, shard_of_row, encoder):
        for level in (level for level in LEVELS if level in labels):
            names, group = np.unique(labels[level][cells], return_inverse=True)
            group = np.where(names[group] == "", -1, group)[cell_of_row[rows]]
            keys, counts, mean, variance = grouped_moments(units, group * size + token_of_row[rows])
            constants = (labels["time"][cells[0]], labels["embryo"][cells[0]], level)
            columns = [pa.repeat(str(value), len(keys)) for value in constants]
            columns += [pa.array(names).take(keys // size), tokens.vocabulary.names(keys % size)]
            yield pa.table([*columns, counts, mean, variance], schema=SCHEMA)
        del units  # or two shards would be held at once


def run(job: Job) -> None:
    options = job.settings["similarity"]
    encoder, tokens = (
        load_encoder(
            job.input["model"], device=job.settings["device"], **job.settings["inference"]
        ),
        read_tokens(job.input["tokens"]),
    )
    labels = read_columns(job.input["cells"])
    max_rows = max(1, int(options["memory_gb"] * 1e9) // (4 * encoder.width))

    embryos = defaultdict(list)
    for cell in np.flatnonzero(tokens.kept & (labels["time"] != "") & (labels["embryo"] != "")):
        embryos[int(float(labels["time_order"][cell])), labels["embryo"][cell]].append(cell)
    with pq.ParquetWriter(job.output["cosines"], SCHEMA) as writer:
        for (order, embryo), cells in sorted(embryos.items()):
            if order % options["jobs"] == int(job.wildcards["part"]):
                print(f"{labels['time'][cells[0]]}, {embryo}: {len(cells)} cells", flush=True)
                tables = embryo_tables(encoder, tokens, labels, np.array(cells), max_rows=max_rows)
                writer.write_table(pa.concat_tables(tables))
