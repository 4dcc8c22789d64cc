"""Reads and writes `tokens/`, and the vocabulary that both it and `model/` hold."""

import csv
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse

from embryome.errors import InputError
from embryome.model.tokens import CELLS_PER_BLOCK, FIRST_GENE, PAD, Tokens, Vocabulary

# Version 1 has the paper's ranks. Version 2 adds each gene's weight and each token's count level.
FORMAT_VERSIONS = (1, 2)
VOCABULARY, FORMAT = "vocabulary.tsv", "embryome.json"
MOLECULES, OLDER_MOLECULES, BATCHES = "molecules", "molecules.npz", "batches.npy"
CSR_PARTS = ("data", "indices", "indptr")
COLUMNS = ("token", "gene", "median")


def write_encoding(folder: Path, vocabulary: Vocabulary, *, max_tokens: int) -> None:
    """All that it takes to turn new cells into the same tokens."""
    tokens = range(FIRST_GENE, vocabulary.size)
    columns = dict(
        zip(COLUMNS, (tokens, vocabulary.genes, vocabulary.medians.tolist()), strict=True)
    )
    if vocabulary.weights is not None:
        columns["weight"] = vocabulary.weights.tolist()
    rows = zip(*columns.values(), strict=True)
    with (folder / VOCABULARY).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([columns, *rows])
    description = {"format_version": 1 + ("weight" in columns), "max_tokens": max_tokens}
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
    if (version := description.get("format_version")) not in FORMAT_VERSIONS:
        raise InputError(
            f"{folder / FORMAT}: format_version is {version}, but this embryome reads versions "
            "1 and 2. Use the release that wrote it, or train the model again."
        )
    if not isinstance(max_tokens := description.get("max_tokens"), int):
        raise damaged(folder / FORMAT, "`max_tokens` is not a whole number")
    return max_tokens


def vocabulary_rows(path: Path, columns: Sequence[str]) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.DictReader(file, delimiter="\t", restval="")
            header, rows = reader.fieldnames or [], list(reader)
    except (OSError, UnicodeError, csv.Error) as error:
        raise damaged(path, f"it cannot be read as a table in UTF-8 ({error})") from None
    if missing := [name for name in columns if name not in header]:
        raise damaged(path, f"it has no tab-separated column `{missing[0]}`")
    return rows


def read_vocabulary(folder: Path) -> Vocabulary:
    """The `token` column says which weights are a gene's, so the rows may be in any order."""
    path = folder / VOCABULARY
    is_weighted = read_json(folder / FORMAT).get("format_version") == 2
    genes, medians, weights = {}, {}, {}
    for row in vocabulary_rows(path, COLUMNS + ("weight",) * is_weighted):
        try:
            token, median = int(row["token"]), float(row["median"])
            weights[token] = float(row["weight"]) if is_weighted else 1
        except ValueError:
            shown = ", ".join(map(repr, row.values()))
            raise damaged(path, f"the row {shown} is not a token, a gene and its numbers") from None
        if token in genes:
            raise damaged(path, f"token {token} has more than one row")
        if not row["gene"]:
            raise damaged(path, f"token {token} has no gene")
        if not 0 < median <= 1:
            raise damaged(path, f"the median of {row['gene']}, {median}, is not a share above 0")
        if not 0 < weights[token] <= 1:
            raise damaged(path, f"the weight of {row['gene']} is not between 0 and 1")
        genes[token], medians[token] = row["gene"], median
    tokens = range(FIRST_GENE, FIRST_GENE + len(genes))
    if missing := [token for token in tokens if token not in genes]:
        raise damaged(path, f"token {missing[0]} has no row")
    numbers = (
        np.array([*map(found.get, tokens)]) for found in (medians, weights)[: 1 + is_weighted]
    )
    return Vocabulary([genes[token] for token in tokens], *numbers)


def as_arrow(tokens: Tokens) -> pa.RecordBatch:
    lengths, is_token = tokens.lengths.astype(np.int32), tokens.ids != PAD
    offsets = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    columns = {"input_ids": pa.ListArray.from_arrays(offsets, tokens.ids[is_token])}
    if tokens.levels is not None:
        columns["position_ids"] = pa.ListArray.from_arrays(offsets, tokens.levels[is_token])
    return pa.record_batch(columns | {"length": lengths, "kept": tokens.kept})


def write_tokens(folder: Path, tokens: Tokens) -> None:
    """As a Hugging Face dataset, with the counts and the batches in files beside it."""
    import datasets  # takes seconds, which no reader needs to pay

    # In blocks, because Arrow counts the tokens of each in 32 bits.
    bare, starts = replace(tokens, molecules=None), range(0, len(tokens.ids), CELLS_PER_BLOCK)
    batches = [as_arrow(bare.rows(slice(at, at + CELLS_PER_BLOCK))) for at in starts]
    datasets.disable_progress_bars()
    # Left to itself, `datasets` would hash the whole table to name it.
    dataset = datasets.Dataset(pa.Table.from_batches(batches), fingerprint="tokens")
    dataset.save_to_disk(folder.resolve())
    write_encoding(folder, tokens.vocabulary, max_tokens=tokens.ids.shape[1])
    if tokens.molecules is not None:
        (folder / MOLECULES).mkdir(exist_ok=True)
        for part in CSR_PARTS:
            np.save(folder / MOLECULES / f"{part}.npy", getattr(tokens.molecules, part))
    if tokens.batches is not None:
        np.save(folder / BATCHES, tokens.batches)


def read_molecules(folder: Path, shape: tuple[int, int]) -> sparse.csr_matrix | None:
    """They are mapped, so that jobs side by side share one copy and read only what they use."""
    if (folder / MOLECULES).exists():
        parts = (np.load(folder / MOLECULES / f"{part}.npy", mmap_mode="c") for part in CSR_PARTS)
        return sparse.csr_matrix(tuple(map(np.asarray, parts)), shape)
    return sparse.load_npz(path) if (path := folder / OLDER_MOLECULES).exists() else None


def read_tokens(folder: Path, *, counts: bool = False) -> Tokens:
    """Maps the dataset's Arrow files, which is quicker than importing `datasets`."""
    shards = sorted(folder.glob("*.arrow"))
    table = pa.concat_tables(pa.ipc.open_stream(pa.memory_map(str(s))).read_all() for s in shards)
    shape = len(table), read_max_tokens(folder)
    types = {"input_ids": np.int32, "position_ids": np.int8}
    padded = {name: np.zeros(shape, types[name]) for name in types if name in table.column_names}
    kept = np.empty(len(table), dtype=bool)
    start = 0
    for batch in table.to_batches():
        rows = slice(start, start := start + len(batch))
        is_token = np.arange(shape[1]) < np.from_dlpack(batch["length"])[:, None]
        for name, values in padded.items():
            values[rows][is_token] = np.from_dlpack(batch[name].flatten())
        kept[rows] = batch["kept"].to_pylist()
    vocabulary = read_vocabulary(folder)
    return Tokens(
        padded["input_ids"],
        kept,
        vocabulary,
        padded.get("position_ids"),
        read_molecules(folder, (len(kept), vocabulary.size)) if counts else None,
        np.load(folder / BATCHES) if (folder / BATCHES).exists() else None,
    )
