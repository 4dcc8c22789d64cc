"""Raw counts from a file of any format: checked, with one column for each gene."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Bools, Ints
from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.formats.count_table import read_count_table
from embryome.inputs.formats.tenx import read_10x_folder, read_10x_h5
from embryome.inputs.h5ad import is_h5ad, read_h5ad
from embryome.inputs.matrix import Matrix
from embryome.inputs.messages import some, suggest
from embryome.inputs.refusals import damage_reported, require_shape_within

# The rows in which HTSeq, STAR and spreadsheets put reads that belong to no one gene.
SUMMARY_ROWS = (
    r"(X?__\w+|N_(unmapped|multimapping|noFeature|ambiguous)|Unassigned_\w+|no_feature|ambiguous"
    r"|too_low_aQual|not_aligned|alignment_not_unique|(?i:(grand )?totals?|sum))$"
)
DATE_LIKE = r"(\d\d?-(Mar|Sep|Oct|Dec)|(Mar|Sep|Oct|Dec)-\d\d|\d{4}-\d\d-\d\d)$"
LARGEST_COUNT = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Counts:
    path: Path
    source: Matrix
    is_listed: Bools  # which of the source's cells are taken
    genes: pd.DataFrame  # indexed by name, with the source's columns; flags are boolean
    gene_of_column: Ints  # -1 for a column that is left out
    rounds: bool
    notes: list[str]

    @property
    def cells(self) -> pd.Index:
        return self.source.cells[self.is_listed]

    def source_blocks(self) -> Iterator[sparse.csr_matrix]:
        rows, (cells, genes) = 0, (len(self.source.cells), len(self.source.genes))
        with damage_reported(self.path):
            for block in self.source.blocks():
                if (rows := rows + block.shape[0]) > cells or block.shape[1] != genes:
                    break
                yield block
            else:
                if rows == cells:
                    return
            raise ValueError(f"the matrix does not fit its {cells:,} cells and {genes:,} genes")

    def blocks(self) -> Iterator[sparse.csr_matrix]:
        taken = np.flatnonzero(self.gene_of_column >= 0)
        shape = len(self.gene_of_column), len(self.genes)
        to_genes = sparse.csr_matrix(
            (np.ones(len(taken), np.int32), (taken, self.gene_of_column[taken])), shape=shape
        )
        start = 0
        for block in self.source_blocks():
            rows = slice(start, start := start + block.shape[0])
            cells, is_listed = self.source.cells[rows], self.is_listed[rows]
            if not is_listed.all():
                block, cells = block[is_listed], cells[is_listed]
            block = self.whole_numbers(block, cells)
            if not np.array_equal(self.gene_of_column, np.arange(shape[1])):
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


def label_columns(settings: Mapping[str, Any]) -> list[str]:
    """The columns that the config takes the cells' labels from."""
    given = settings.get("columns", {}).values()
    return [name for one in given for name in (one if isinstance(one, list) else [one]) if name]


def read_matrix(path: Path, settings: Mapping[str, Any], listed: Collection[str] | None) -> Matrix:
    layer, genome, is_annotated = settings["layer"], settings.get("genome"), is_h5ad(path)
    is_10x_h5 = not is_annotated and path.is_file() and h5py.is_hdf5(path)
    if genome is not None and not is_10x_h5:
        raise InputError(f"{path} is not a 10x h5 file, so it has no genomes. Remove `genome`.")
    if is_annotated:
        return read_h5ad(path, layer=layer, gene_column=settings["gene_names"])
    if layer != "X":
        raise InputError(f"{path} has no layers, as h5ad, zarr and loom do. Set `layer: X`.")
    if path.suffix.lower() == ".zarr":
        raise InputError(f"{path} is not a complete AnnData store. Save it with `write_zarr`.")
    if path.is_dir():
        return read_10x_folder(path)
    if is_10x_h5:
        return read_10x_h5(path, genome=genome)
    if path.name.lower().endswith((".h5ad.gz", ".h5.gz", ".loom.gz")):
        raise InputError(f"{path} cannot be read while it is gzipped. Unpack it with gunzip.")
    if path.suffix.lower() in (".h5ad", ".h5", ".loom"):
        raise InputError(f"{path} is not an HDF5 file, despite its name. Copy it again.")
    if ".mtx" in path.suffixes:
        raise InputError(f"{path} is one part of a 10x folder. Set `counts` to that folder.")
    if listed is None:
        raise InputError(f"{path} says nothing about its cells. Set `cells` to a sheet that does.")
    return read_count_table(
        path, known_cells=listed, cells_in=settings["cells_in"], labels=label_columns(settings)
    )


def matching(names: pd.Index, pattern: str, *, key: str) -> Bools:
    """Which names start with a match of the pattern, which is the config's `key`."""
    try:
        expression = re.compile(pattern)
    except re.error as error:
        raise InputError(f"Config: {key} is not a regular expression: {error}.") from None
    return np.array([bool(expression.match(name)) for name in names], dtype=bool)


def gene_names(matrix: Matrix, column: str | None) -> pd.Index:
    names = [text.tidy(name) for name in matrix.genes.index]
    if column is not None:
        if column not in matrix.genes:
            raise InputError(
                f"{matrix.where} has no gene column {column!r}, which `gene_names` asks for. "
                + suggest(column, matrix.genes.columns)
            )
        given = ["" if pd.isna(name) else text.tidy(name) for name in matrix.genes[column]]
        names = [name or index_name for name, index_name in zip(given, names, strict=True)]
    if "" in names:
        raise InputError(f"{matrix.where}: gene {names.index('') + 1} has no name. Give it one.")
    return pd.Index(names, dtype=object)


def as_flag(column: pd.Series) -> pd.Series | None:
    """None unless all values are true or false, in some spelling. A missing one is false."""
    words = pd.Series(["" if pd.isna(value) else str(value).strip().lower() for value in column])
    known = words[~words.isin(["", "na", "nan"])]
    if len(known) and known.isin(text.TRUTHS).all():
        return words.isin([word for word, truth in text.TRUTHS.items() if truth])
    return None


def merged_annotations(genes: pd.DataFrame, gene_of_row: Ints) -> pd.DataFrame:
    """A summed gene has a flag if any of its rows has, and otherwise its first row's values."""
    _, first = np.unique(gene_of_row, return_index=True)
    merged = {}
    for name, column in genes.items():
        if not re.fullmatch(r"[^_./][^/]*", name := str(name)):  # an h5ad cannot store these
            continue
        if (flag := as_flag(column)) is not None:
            merged[name] = flag.groupby(gene_of_row).any().to_numpy()
        else:
            values = ["" if pd.isna(value) else str(value) for value in column.to_numpy()[first]]
            merged[name] = pd.Categorical(values, pd.Index(sorted(set(values)), dtype=object))
    return pd.DataFrame(merged, index=range(len(first)))


def listed_cells(matrix: Matrix, listed: Collection[str] | None, *, only_listed: bool) -> Bools:
    cells = matrix.cells
    if "" in cells:
        raise InputError(
            f"{matrix.where}: cell {list(cells).index('') + 1} has no name. Give it one."
        )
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
    with damage_reported(path):
        matrix = read_matrix(path, settings, listed)
    return checked_counts(matrix, path, settings, listed=listed)


def checked_counts(
    matrix: Matrix,
    path: Path,
    settings: Mapping[str, Any],
    *,
    listed: Collection[str] | None = None,
) -> Counts:
    require_shape_within(path, cells=len(matrix.cells), genes=len(matrix.genes))
    matrix = replace(matrix, cells=pd.Index([*map(text.tidy, matrix.cells)], dtype=object))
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
    genes = merged_annotations(matrix.genes[is_gene], gene_of_column[is_gene]).set_axis(unique)

    findings = {
        **matrix.findings,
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
    return Counts(path, matrix, is_listed, genes, gene_of_column, settings["round_counts"], notes)
