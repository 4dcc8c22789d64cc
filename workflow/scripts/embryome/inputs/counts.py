"""Raw counts from a file of any format: checked, with one column for each gene."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Bools, Ints
from embryome.errors import InputError
from embryome.inputs.count_table import read_count_table
from embryome.inputs.h5ad import is_h5ad, read_h5ad
from embryome.inputs.matrix import Matrix
from embryome.inputs.messages import some, suggest
from embryome.inputs.tenx import read_10x_folder, read_10x_h5

# The rows in which HTSeq, STAR and spreadsheets put reads that belong to no one gene.
SUMMARY_ROWS = r"__\w+$|N_(unmapped|multimapping|noFeature|ambiguous)$|(?i:(grand )?totals?)$"
DATE_LIKE = r"\d\d?-(Mar|Sep|Oct|Dec)$"
LARGEST_COUNT = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Counts:
    source: Matrix
    is_listed: Bools  # which of the source's cells are taken
    genes: pd.DataFrame  # indexed by name, with the source's true-or-false columns
    gene_of_column: Ints  # -1 for a column that is left out
    rounds: bool
    notes: list[str]

    @property
    def cells(self) -> pd.Index:
        return self.source.cells[self.is_listed]

    def blocks(self) -> Iterator[sparse.csr_matrix]:
        taken = np.flatnonzero(self.gene_of_column >= 0)
        shape = len(self.gene_of_column), len(self.genes)
        to_genes = sparse.csr_matrix(
            (np.ones(len(taken), np.int32), (taken, self.gene_of_column[taken])), shape=shape
        )
        start = 0
        for block in self.source.blocks():
            rows = slice(start, start := start + block.shape[0])
            cells, is_listed = self.source.cells[rows], self.is_listed[rows]
            if not is_listed.all():
                block, cells = block[is_listed], cells[is_listed]
            block = self.whole_numbers(block, cells)
            if shape[0] != shape[1]:
                block = block @ to_genes
            block.sum_duplicates()
            block.eliminate_zeros()
            yield block

    def whole_numbers(self, block: sparse.csr_matrix, cells: pd.Index) -> sparse.csr_matrix:
        values = block.data

        def refuse(is_bad: Bools, problem: str, fix: str = "") -> None:
            if is_bad.any():
                first = is_bad.argmax()
                cell = cells[np.searchsorted(block.indptr, first, side="right") - 1]
                gene = self.source.genes.index[block.indices[first]]
                raise InputError(
                    f"{self.source.where} holds {problem}, such as {values[first]:g} for gene "
                    f"{gene!r} in cell {cell!r}. Give raw counts. "
                    f"{self.source.advice()} {fix}".strip()
                )

        refuse(np.isnan(values), "missing values")
        refuse(values < 0, "negative values, as scaled data does")
        refuse(values.astype(np.float64) > LARGEST_COUNT, "numbers too large to be counts")
        if values.dtype.kind == "f":
            whole = np.rint(values)
            if not self.rounds:
                fix = "Only if these are a quantifier's estimated counts, set `round_counts: true`."
                refuse(whole != values, "fractions, as normalised data does", fix)
            values = whole
        parts = values.astype(np.int32), block.indices, block.indptr
        return sparse.csr_matrix(parts, shape=block.shape)


def read_matrix(path: Path, *, layer: str, cells_in: str, listed: Collection[str] | None) -> Matrix:
    if is_h5ad(path):
        return read_h5ad(path, layer=layer)
    if layer != "X":
        raise InputError(f"{path} is not an h5ad file, so it has no layers. Set `layer: X`.")
    if path.is_dir():
        return read_10x_folder(path)
    if h5py.is_hdf5(path):
        return read_10x_h5(path)
    if path.suffix in (".h5ad", ".h5"):
        raise InputError(f"{path} is not an HDF5 file, despite its name. Copy it again.")
    if ".mtx" in path.suffixes:
        raise InputError(f"{path} is one part of a 10x folder. Set `counts` to that folder.")
    if listed is None:
        raise InputError(f"{path} says nothing about its cells. Set `cells` to a sheet that does.")
    return read_count_table(path, known_cells=listed, cells_in=cells_in)


def matching(names: pd.Index, pattern: str, *, key: str) -> Bools:
    """Which names start with a match of the pattern, which is the config's `key`."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise InputError(f"Config: {key} is not a regular expression: {error}.") from None
    return np.array([bool(expression.match(name)) for name in names], dtype=bool)


def gene_names(matrix: Matrix, column: str | None) -> pd.Index:
    names = [str(name).strip() for name in matrix.genes.index]
    if column is not None:
        if column not in matrix.genes:
            raise InputError(
                f"{matrix.where} has no gene column {column!r}, which `gene_names` asks for. "
                + suggest(column, matrix.genes.columns)
            )
        given = ["" if pd.isna(name) else str(name).strip() for name in matrix.genes[column]]
        names = [name or index_name for name, index_name in zip(given, names, strict=True)]
    if "" in names:
        raise InputError(f"{matrix.where}: gene {names.index('') + 1} has no name. Give it one.")
    return pd.Index(names, dtype=object)


def listed_cells(matrix: Matrix, listed: Collection[str] | None, *, only_listed: bool) -> Bools:
    cells = matrix.cells
    if not cells.is_unique:
        raise InputError(
            f"{matrix.where} has duplicate cells: {some(cells[cells.duplicated()])}. Give each "
            "cell a name of its own, for example by adding its sample's name."
        )
    if listed is None or not only_listed:
        return np.ones(len(cells), dtype=bool)
    return np.asarray(cells.isin(listed))


def open_counts(
    path: Path, settings: Mapping[str, Any], *, listed: Collection[str] | None = None
) -> Counts:
    """`settings` are the dataset's; `listed` are the cells of its sheet, if it has one."""
    matrix = read_matrix(
        path, layer=settings["layer"], cells_in=settings["cells_in"], listed=listed
    )
    is_listed = listed_cells(matrix, listed, only_listed=settings["only_listed_cells"])
    names = gene_names(matrix, settings["gene_names"])
    is_spike_in = matching(names, settings["spike_ins"] or "(?!)", key="spike_ins")
    is_summary = matching(names, SUMMARY_ROWS, key="")
    is_gene = ~(is_spike_in | is_summary)
    if not is_listed.any() or not is_gene.any():
        raise InputError(
            f"{matrix.where} leaves {is_listed.sum()} cells and {is_gene.sum()} genes. "
            "Check `only_listed_cells`, `spike_ins` and the file."
        )

    gene_of_column = np.full(len(names), -1)
    gene_of_column[is_gene], unique = pd.factorize(names[is_gene])
    flags = matrix.genes.select_dtypes(["bool", "boolean"]).fillna(False).astype(bool)
    genes = flags[is_gene].groupby(gene_of_column[is_gene]).any().set_axis(unique)

    findings = {
        "Summed duplicate genes": names[is_gene & names.duplicated()].unique(),
        "Left out spike-ins": names[is_spike_in],
        "Left out rows that are not genes": names[is_summary],
        "Left out cells that the sheet does not list": matrix.cells[~is_listed],
        "Found genes that a spreadsheet turned into dates": names[
            matching(names, DATE_LIKE, key="")
        ],
    }
    notes = [
        f"{finding} in {path} ({len(found):,}): {some(found, limit=3)}."
        for finding, found in findings.items()
        if len(found)
    ]
    return Counts(matrix, is_listed, genes, gene_of_column, settings["round_counts"], notes)
