"""Reads `tokens/`, and the vocabulary that both it and `model/` hold."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa

from embryome.arrays import Bools, Ints
from embryome.atlas.tokens import FIRST_GENE, PAD, Tokens, Vocabulary
from embryome.errors import InputError
from embryome.steps.atlas.plain_tables import read_columns, write_rows

FORMAT_VERSION = 1
VOCABULARY, FORMAT = "vocabulary.tsv", "embryome.json"


def write_encoding(folder: Path, vocabulary: Vocabulary, *, max_tokens: int) -> None:
    """All that it takes to turn new cells into the same tokens."""
    tokens = range(FIRST_GENE, vocabulary.size)
    rows = zip(tokens, vocabulary.genes, vocabulary.medians.tolist(), strict=True)
    write_rows(folder / VOCABULARY, ["token", "gene", "median"], rows)
    description = {"format_version": FORMAT_VERSION, "max_tokens": max_tokens}
    (folder / FORMAT).write_text(json.dumps(description, indent=2) + "\n")


def read_max_tokens(folder: Path) -> int:
    description = json.loads((folder / FORMAT).read_text())
    if (version := description.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{folder / FORMAT}: format_version is {version}, but this embryome reads version "
            f"{FORMAT_VERSION}. Use the release that wrote it, or train the model again."
        )
    return description["max_tokens"]


def read_vocabulary(folder: Path) -> Vocabulary:
    columns = read_columns(folder / VOCABULARY)
    return Vocabulary(columns["gene"].tolist(), columns["median"].astype(np.float64))


def as_arrow(ids: Ints, kept: Bools) -> pa.RecordBatch:
    lengths = np.count_nonzero(ids, axis=1).astype(np.int32)
    offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    sequences = pa.ListArray.from_arrays(offsets, ids[ids != PAD])
    return pa.record_batch(
        {"input_ids": sequences, "length": lengths, "kept": kept & (lengths > 0)}
    )


def read_tokens(folder: Path) -> Tokens:
    """Maps the dataset's Arrow files, which is quicker than importing `datasets`."""
    shards = sorted(folder.glob("*.arrow"))
    table = pa.concat_tables(pa.ipc.open_stream(pa.memory_map(str(s))).read_all() for s in shards)
    ids = np.full((len(table), read_max_tokens(folder)), PAD, dtype=np.int32)
    kept = np.empty(len(table), dtype=bool)
    start = 0
    for batch in table.to_batches():
        rows = slice(start, start := start + len(batch))
        is_token = np.arange(ids.shape[1]) < np.from_dlpack(batch["length"])[:, None]
        ids[rows][is_token] = np.from_dlpack(batch["input_ids"].flatten())
        kept[rows] = batch["kept"].to_pylist()
    return Tokens(ids, kept, read_vocabulary(folder))
