"""Counts as CSV, TSV or xlsx, with the cells in rows or in columns."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.formats.workbook import Suits, is_workbook
from embryome.inputs.matrix import Matrix, row_blocks
from embryome.inputs.messages import some
from embryome.inputs.refusals import require_within
from embryome.inputs.sheets import folded
from embryome.inputs.table_numbers import MISSING, NumberReader, is_number

ROWS_AT_ONCE = 256
# Numbers under these names are no counts. The patterns are for folded names.
GENE_NAMES = re.compile(r"(gene|feature)s?(id|name|symbol)?s?|symbol|name|id|entrez(gene)?(id)?")
ABOUT_GENES = re.compile(
    r"chr(om|omosome)?|seqnames?|start|end|stop|strand|width|gc(content)?|mt|mito|nc"
    r"|(gene|transcript|exon|eff|effective)?length|(grand)?totals?|sum|(base)?mean"
)
ABOUT_CELLS = re.compile(
    r"(cell|barcode|embryo|mother|sample|batch|donor|animal|cluster|plate|well|lane)(id|name)?s?"
    r"|(pseudo)?time(point)?|stage|hours?|days?|[hd]pf|age|replicate|domain|celltype|origident"
    r"|n(count|feature)\w*|n(genes?|umis?|reads)(bycounts)?|(log1p)?totalcounts\w*|lib(rary)?size"
    r"|percent\w+|sizefactors?|seuratclusters|leiden|louvain|\w+snnres\d+|(umap|tsne)\d"
    r"|pct(counts|mt|mito|ribo)\w*|(s|g2m|doublet)score"
)


def find_header(path: Path, suits: Suits) -> tuple[int, str, list[str], bool]:
    """The header's line, the delimiter, each column's name, and whether the first was left out."""
    layout = text.top_rows(text.top_lines(text.lines(path, suits)))
    if layout is None:
        raise InputError(
            f"{path} is not a table of counts. That has a header, then one row per gene or cell "
            "that starts with its name, with tabs, commas or semicolons between the fields."
        )
    delimiter, rows, width = layout
    require_within(path, "cells", width - 1)
    # R leaves out the name of the first column, so a header may be one field short.
    number, header = next(row for row in rows if len(row[1]) >= max(width - 1, 2))
    is_short = len(header) == width - 1
    return number, delimiter, [""] * is_short + [*map(text.tidy, header)], is_short


def full_rows(path: Path, rows: Iterator[text.Row], *, width: int) -> Iterator[text.Row]:
    for line, fields in rows:
        if len(fields) < width or len(text.trimmed(fields)) > width:
            raise InputError(
                f"{path}, line {line}: {len(text.trimmed(fields)) - 1} values under {width - 1} "
                "column names. Give each column a name and a count, or remove the line if it is "
                "a note."
            )
        yield line, fields


def descriptive_columns(
    header: Sequence[str], rows: Sequence[text.Row], known_cells: Collection[str]
) -> list[int]:
    """The columns that hold no counts, such as symbols and lengths beside columns of cells."""
    others = [place for place, name in enumerate(header) if name not in known_cells]
    has_cells = len(others) < len(header)

    def is_descriptive(place: int) -> bool:
        name = folded(header[place])
        if has_cells and (GENE_NAMES.fullmatch(name) or ABOUT_GENES.fullmatch(name)):
            return True
        values = (row[place].strip() for _, row in rows)
        is_text = (value not in MISSING and not is_number(value) for value in values)
        # In a gene's column, a stray word is a fault, which is reported with its line.
        return any(is_text) if has_cells else all(is_text)

    return list(filter(is_descriptive, others))


def name_column(
    path: Path,
    header: Sequence[str],
    rows: Sequence[text.Row],
    described: Sequence[int],
    known_cells: Collection[str],
) -> tuple[int, bool]:
    """Which column names the rows, and whether the first column holds counts."""
    first = [text.tidy(row[0]) for _, row in rows]
    others = [p for p in described if p and not ABOUT_GENES.fullmatch(folded(header[p]))]
    best = min(others, key=lambda p: not GENE_NAMES.fullmatch(folded(header[p])), default=0)
    if header[0] in known_cells:
        if not others:
            raise InputError(
                f"{path} starts with the cell {header[0]!r}. Put the genes' names first."
            )
        return best, True
    counts_up = any(first == [str(n + start) for n in range(len(first))] for start in (0, 1))
    is_index = header[0] in (*text.UNNAMED, "X", "index") and all(map(str.isdecimal, first))
    only_numbers_rows = is_index or not any(first) or (counts_up and 1 in described)
    if any(name in known_cells for name in header):
        return best if only_numbers_rows else 0, False
    with_cells = (p for p in others if any(text.tidy(row[p]) in known_cells for _, row in rows))
    named = 0 if first[0] in known_cells else next(with_cells, 0)
    return named, named > 0 and not only_numbers_rows and 0 not in described


def cells_are_rows(
    path: Path, rows: Sequence[str], columns: Sequence[str], known_cells: Collection[str]
) -> bool:
    in_rows, in_columns = (len(set(names).intersection(known_cells)) for names in (rows, columns))
    if not in_rows and not in_columns:
        raise InputError(
            f"{path}: no cell of the sheet ({some(known_cells, limit=3)}) names a row "
            f"({some(rows, limit=3)}) or a column ({some(columns, limit=3)}). "
            "Use the same names in both files."
        )
    if min(in_rows, in_columns) > max(in_rows, in_columns) / 2:
        raise InputError(
            f"{path}: the sheet's cells name both rows and columns. "
            "Set `cells_in: rows` or `cells_in: columns`."
        )
    return in_rows > in_columns


def refuse_labels(path: Path, labels: Sequence[str]) -> None:
    """Leaving them out would not do, since others that no pattern knows may be among the genes."""
    if labels:
        raise InputError(
            f"{path} holds {some(labels, limit=20)} among its genes, and those are no counts of "
            "a gene. Move all that describes the cells to a sheet of its own, named by `cells`."
        )


def read_count_table(
    path: Path, *, known_cells: Collection[str], cells_in: str, labels: Collection[str] = ()
) -> Matrix:
    """With `cells_in="auto"`, the cells are on the side that holds the known names.

    `labels` are the names of columns that describe the cells.
    """

    def suits(lines: Iterator[str]) -> bool:
        top = (text.split(line, "\t") for _, line in text.top_lines(lines))
        return any(field in known_cells for field in chain.from_iterable(top))

    start, delimiter, header, is_short = find_header(path, suits)
    body = full_rows(path, text.rows(path, delimiter, after=start, suits=suits), width=len(header))
    if not (first := list(islice(body, ROWS_AT_ONCE))):
        raise InputError(f"{path} has no counts below its header on line {start}.")
    described = descriptive_columns(header, first, () if cells_in == "rows" else known_cells)
    named, starts_with_counts = name_column(path, header, first, described, known_cells)
    if is_short and not named and 1 in described and is_number(first[0][1][1]):
        raise InputError(f"{path}, line {start}: the header is one name short. Name every column.")
    is_count = [place not in described for place in range(len(header))]
    is_count[0] = starts_with_counts
    columns, kept = list(compress(header, is_count)), list(dict.fromkeys([named, *described]))
    if not columns:
        raise InputError(f"{path} has no column of counts, but only {some(header)}.")

    # Where the comma is the decimal mark, files have semicolons or tabs between their fields.
    reader = NumberReader(path, doubts_points=delimiter != "," and not is_workbook(path))
    about, parts, stored, body = [], [], 0, chain(first, body)
    while batch := list(islice(body, ROWS_AT_ONCE)):
        about += [[text.tidy(row[place]) for place in kept] for _, row in batch]
        numbers = [reader.read(line, [*compress(row, is_count)], columns) for line, row in batch]
        parts.append(sparse.csr_matrix(np.array(numbers)))
        require_within(path, "values to hold in memory", stored := stored + parts[-1].nnz)
    reader.finish()

    values, names = sparse.vstack(parts, format="csr"), [row[0] for row in about]
    if cells_in == "auto":
        cells_in = "rows" if cells_are_rows(path, names, columns, known_cells) else "columns"
    left_out = [header[place] for place in kept[1:]]
    if cells_in == "rows":
        cells, genes, strays = names, pd.DataFrame(index=columns), left_out
    else:
        texts = {header[place]: [row[n] for row in about] for n, place in enumerate(kept)}
        cells, genes, values = columns, pd.DataFrame(texts, index=names), values.T.tocsr()
        strays = []
    is_label = (name in labels or ABOUT_CELLS.fullmatch(folded(name)) for name in genes.index)
    refuse_labels(path, [*strays, *compress(genes.index, is_label)])
    findings = {"Left out columns that are not cells": left_out}
    return Matrix(str(path), pd.Index(cells), genes, lambda: row_blocks(values), findings=findings)
