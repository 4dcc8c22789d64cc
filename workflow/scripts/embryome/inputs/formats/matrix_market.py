"""Matrix Market files. SciPy's reader takes `1e+05` for 1, and ignores a line's further values."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv
from scipy import sparse

from embryome.arrays import Floats
from embryome.errors import InputError
from embryome.inputs.lines import blocks_of_lines, plain_lines
from embryome.inputs.refusals import require_shape_within, require_within

BLOCK_CHARACTERS = 2**20
FORMS = [["coordinate", "general"], ["coordinate", "symmetric"], ["array", "general"]]


def evenly_spaced(block: str, width: int) -> Floats:
    """The quick way, for lines with one space or tab between their numbers, and no comment."""
    columns = dict.fromkeys(map(str, range(width)), pa.float64())
    table = csv.read_csv(
        pa.py_buffer(block.replace("\t", " ").encode()),
        csv.ReadOptions(column_names=list(columns), use_threads=False),
        csv.ParseOptions(delimiter=" ", quote_char=False),
        csv.ConvertOptions(column_types=columns, null_values=[]),
    )
    return np.array([column.to_numpy() for column in table.columns]).T


def parsed(block: str, width: int) -> Floats | None:
    """None unless every line has this many numbers, or is blank or a comment."""
    with suppress(pa.ArrowInvalid):
        return evenly_spaced(block, width)
    try:
        with warnings.catch_warnings(action="ignore"):  # about lines that are all blank
            numbers = np.loadtxt(block.split("\n"), comments="%", ndmin=2)
    except ValueError:
        return None
    return numbers.reshape(-1, width) if numbers.shape[1] == width or not numbers.size else None


def checked(block: str, width: int, shape: tuple[int, int]) -> Floats | None:
    """None also if a row or column is outside the matrix."""
    numbers = parsed(block, width)
    if numbers is None or width == 1:
        return numbers
    places = numbers[:, :2]
    is_inside = (places >= 1) & (places <= shape) & (places == np.floor(places))
    return numbers if is_inside.all() else None


def entries(path: Path, *, after: int, width: int, shape: tuple[int, int]) -> Iterator[Floats]:
    for block in blocks_of_lines(path, after=after, size=BLOCK_CHARACTERS):
        if (numbers := checked(block, width, shape)) is None:
            lines = block.split("\n")
            while len(lines) > 1:  # halve them, down to the first faulty line
                half = len(lines) // 2
                is_sound = checked("\n".join(lines[:half]), width, shape) is not None
                lines, after = (lines[half:], after + half) if is_sound else (lines[:half], after)
            wanted = f"a gene (1 to {shape[0]:,}), a cell (1 to {shape[1]:,}) and " * (width > 1)
            raise InputError(
                f"{path}, line {after + 1}: {lines[0].strip()[:80]!r} is not {wanted}one count. "
                "Give a complete matrix of one kind of count."
            )
        after += block.count("\n")
        yield numbers


def read_matrix_market(path: Path, *, genes: int, cells: int) -> sparse.csr_matrix:
    """Cells x genes, from a file of genes x cells."""
    lines = plain_lines(path)
    banner = next(lines, "").lower().split()
    if banner[2::2] not in FORMS or banner[3] not in ("integer", "real", "double"):
        raise InputError(
            f"{path} is not a Matrix Market file of counts, whose first line is "
            "`%%MatrixMarket matrix coordinate integer general`. Export it again."
        )
    is_dense = banner[2] == "array"
    filled = ((n, line) for n, line in enumerate(lines, 2) if line.strip()[:1] not in ("", "%"))
    start, line = next(filled, (2, ""))
    sizes = parsed(line, 2 if is_dense else 3)
    if sizes is None or not sizes.size or not np.isfinite(sizes).all():
        raise InputError(f"{path}, line {start} does not give the matrix's size. Export it again.")
    shape = int(sizes[0, 0]), int(sizes[0, 1])
    declared = shape[0] * shape[1] if is_dense else int(sizes[0, 2])
    require_shape_within(path, genes=shape[0], cells=shape[1])
    require_within(path, "values to hold in memory", declared)
    if shape != (genes, cells):
        raise InputError(
            f"{path} has {shape[0]:,} genes x {shape[1]:,} cells, but the folder lists {genes:,} "
            f"features and {cells:,} barcodes. Those lists have no header, and must come from "
            "the same run as the matrix."
        )

    values: list[Floats] = [np.empty(0)]
    places, found = [np.empty((0, 2), np.int32)], 0
    for part in entries(path, after=start, width=1 if is_dense else 3, shape=shape):
        values.append(part[:, -1].copy())
        if not is_dense:
            places.append(part[:, :2].astype(np.int32) - 1)
        if (found := found + len(part)) > declared:
            break
    if found != declared:
        raise InputError(
            f"{path} is damaged or incomplete: line {start} announces {declared:,} values, but "
            f"{'more' if found > declared else f'{found:,}'} follow. Copy it again."
        )
    if is_dense:
        return sparse.csr_matrix(np.concatenate(values).reshape(cells, genes))
    gene, cell = np.concatenate(places).T
    matrix = sparse.csr_matrix((np.concatenate(values), (cell, gene)), shape=(cells, genes))
    return matrix + sparse.triu(matrix, 1).T if banner[4] == "symmetric" else matrix
