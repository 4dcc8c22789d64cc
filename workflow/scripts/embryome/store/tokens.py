"""Reads and writes `tokens/`, and the vocabulary that both it and `model/` hold."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from embryome.arrays import Bools, Ints
from embryome.errors import InputError
from embryome.model.tokens import FIRST_GENE, PAD, Tokens, Vocabulary

FORMAT_VERSION = 1
VOCABULARY, FORMAT = "vocabulary.tsv", "embryome.json"
COLUMNS = ("token", "gene", "median")


def write_encoding(folder: Path, vocabulary: Vocabulary, *, max_tokens: int) -> None:
    """All that it takes to turn new cells into the same tokens."""
    tokens = range(FIRST_GENE, vocabulary.size)
    rows = zip(tokens, vocabulary.genes, vocabulary.medians.tolist(), strict=True)
    with (folder / VOCABULARY).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([COLUMNS, *rows])
    description = {"format_version": FORMAT_VERSION, "max_tokens": max_tokens}
    (folder / FORMAT).write_text(json.dumps(description, indent=2) + "\n")


def damaged(path: Path, fault: str) -> InputError:
    return InputError(
        f"{path} is damaged or was changed: {fault}. Copy the whole folder again as embryome "
        "wrote it, or train the model again."
    )


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise damaged(path, f"it cannot be read as a JSON object ({error})") from None


def read_max_tokens(folder: Path) -> int:
    description = read_json(folder / FORMAT)
    if (version := description.get("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{folder / FORMAT}: format_version is {version}, but this embryome reads version "
            f"{FORMAT_VERSION}. Use the release that wrote it, or train the model again."
        )
    if not isinstance(max_tokens := description.get("max_tokens"), int):
        raise damaged(folder / FORMAT, "`max_tokens` is not a whole number")
    return max_tokens


def vocabulary_rows(path: Path) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, delimiter="\t", restval="")
            header, rows = reader.fieldnames or [], list(reader)
    except (OSError, UnicodeError, csv.Error) as error:
        raise damaged(path, f"it cannot be read as a table in UTF-8 ({error})") from None
    if missing := [name for name in COLUMNS if name not in header]:
        raise damaged(path, f"it has no tab-separated column `{missing[0]}`")
    return rows


def read_vocabulary(folder: Path) -> Vocabulary:
    """The `token` column says which weights are a gene's, so the rows may be in any order."""
    path = folder / VOCABULARY
    genes, medians = {}, {}
    for row in vocabulary_rows(path):
        try:
            token, median = int(row["token"]), float(row["median"])
        except ValueError:
            shown = ", ".join(repr(row[name]) for name in COLUMNS)
            raise damaged(path, f"the row {shown} is not a token, a gene and a median") from None
        if token in genes:
            raise damaged(path, f"token {token} has more than one row")
        if not row["gene"]:
            raise damaged(path, f"token {token} has no gene")
        if not 0 < median <= 1:
            raise damaged(path, f"the median of {row['gene']}, {median}, is not a share above 0")
        genes[token], medians[token] = row["gene"], median
    tokens = range(FIRST_GENE, FIRST_GENE + len(genes))
    if missing := [token for token in tokens if token not in genes]:
        raise damaged(path, f"token {missing[0]} has no row")
    return Vocabulary([genes[token] for token in tokens], np.array([*map(medians.get, tokens)]))


def as_arrow(ids: Ints, kept: Bools) -> pa.RecordBatch:
    lengths = np.count_nonzero(ids, axis=1).astype(np.int32)
    offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    sequences = pa.ListArray.from_arrays(offsets, ids[ids != PAD])
    return pa.record_batch(
        {"input_ids": sequences, "length": lengths, "kept": kept & (lengths > 0)}
    )


def write_tokens(folder: Path, blocks: Iterable[Tokens]) -> None:
    """As a Hugging Face dataset, from at least one block of cells."""
    import datasets  # takes seconds, which no reader needs to pay

    batches = []
    for block in blocks:
        batches.append(as_arrow(block.ids, block.kept))
    datasets.disable_progress_bars()
    # Left to itself, `datasets` would hash the whole table to name it.
    dataset = datasets.Dataset(pa.Table.from_batches(batches), fingerprint="tokens")
    dataset.save_to_disk(folder.resolve())
    write_encoding(folder, block.vocabulary, max_tokens=block.ids.shape[1])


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
