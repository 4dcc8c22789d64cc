"""Reads and writes `tokens/`, and the vocabulary that both it and `model/` hold."""

import csv
import json
from collections.abc import Mapping, Sequence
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
PADDED, CSR_PARTS = "padded", ("data", "indices", "indptr")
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


def write_arrays(folder: Path, arrays: Mapping[str, np.ndarray | None]) -> None:
    folder.mkdir(exist_ok=True)
    for name, values in arrays.items():
        if values is not None:
            np.save(folder / f"{name}.npy", values)


def write_tokens(folder: Path, tokens: Tokens) -> None:
    """As a Hugging Face dataset, beside the padded tokens, counts and batches that steps read."""
    import datasets  # takes seconds, which no reader needs to pay

    # In blocks, because Arrow counts the tokens of each in 32 bits.
    bare, starts = replace(tokens, molecules=None), range(0, len(tokens.ids), CELLS_PER_BLOCK)
    batches = [as_arrow(bare.rows(slice(at, at + CELLS_PER_BLOCK))) for at in starts]
    datasets.disable_progress_bars()
    # Left to itself, `datasets` would hash the whole table to name it.
    dataset = datasets.Dataset(pa.Table.from_batches(batches), fingerprint="tokens")
    dataset.save_to_disk(folder.resolve())
    write_encoding(folder, tokens.vocabulary, max_tokens=tokens.ids.shape[1])
    padded = {"input_ids": tokens.ids, "position_ids": tokens.levels, "kept": tokens.kept}
    write_arrays(folder / PADDED, padded)
    if tokens.molecules is not None:
        write_arrays(folder / MOLECULES, {k: getattr(tokens.molecules, k) for k in CSR_PARTS})
    if tokens.batches is not None:
        np.save(folder / BATCHES, tokens.batches)


def mapped(path: Path) -> np.ndarray:
    """Jobs that run side by side share one copy of it, and each reads only what it uses."""
    return np.asarray(np.load(path, mmap_mode="c"))


def read_molecules(folder: Path, shape: tuple[int, int]) -> sparse.csr_matrix | None:
    if (folder / MOLECULES).exists():
        parts = (mapped(folder / MOLECULES / f"{part}.npy") for part in CSR_PARTS)
        return sparse.csr_matrix(tuple(parts), shape)
    return sparse.load_npz(path) if (path := folder / OLDER_MOLECULES).exists() else None


def from_arrow(folder: Path) -> dict[str, np.ndarray]:
    """For the folders of earlier releases. It is quicker than importing `datasets`."""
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
    return padded | {"kept": kept}


def read_tokens(folder: Path, *, counts: bool = False) -> Tokens:
    vocabulary, padded = read_vocabulary(folder), (folder / PADDED).glob("*.npy")
    read_max_tokens(folder)  # which refuses a format that is too new
    arrays = {path.stem: mapped(path) for path in padded} or from_arrow(folder)
    return Tokens(
        arrays["input_ids"],
        arrays["kept"],
        vocabulary,
        arrays.get("position_ids"),
        read_molecules(folder, (len(arrays["kept"]), vocabulary.size)) if counts else None,
        np.load(folder / BATCHES) if (folder / BATCHES).exists() else None,
    )
