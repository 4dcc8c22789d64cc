"""The outputs of Cell Ranger and STARsolo: a folder with a Matrix Market file, or an h5 file."""

import re
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.formats.matrix_market import read_matrix_market
from embryome.inputs.matrix import Matrix, row_blocks, stored_blocks
from embryome.inputs.messages import some, suggest
from embryome.inputs.refusals import require_shape_within, require_within
from embryome.inputs.sheets import folded

GENE_FEATURE = "geneexpression"
NOT_GENES = "Left out features that are not gene expression"
# The parts of an h5 file that describe its features, under the names that scanpy gives them.
FEATURE_COLUMNS = {"id": "gene_ids", "genes": "gene_ids", "feature_type": "feature_types"}


def only_file(folder: Path, *names: str) -> Path:
    """A name may have a prefix, as in GEO's files, and may be gzipped."""
    endings = tuple(f"{name}{ending}" for name in names for ending in ("", ".gz"))
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    found = [path for path in visible if path.name.lower().endswith(endings)]
    if len({path.name.removesuffix(".gz") for path in found}) != 1:
        raise InputError(
            f"{folder} holds {len(found)} files named {' or '.join(names)}. A 10x folder has one "
            "matrix.mtx, one barcodes.tsv and one features.tsv or genes.tsv, gzipped or not."
        )
    return found[0]


def read_list(path: Path) -> list[list[str]]:
    """A spreadsheet or R may have saved it with another delimiter than the tab."""
    top = [line for _, line in text.top_lines(text.lines(path)) if not text.is_comment(line)]
    in_all = (mark for mark in (*text.DELIMITERS, " ") if all(mark in li.strip() for li in top))
    delimiter = "\t" if any("\t" in line for line in top) else next(in_all, "\t")
    if delimiter == "\t":
        return [text.trimmed(row) for _, row in text.plain_rows(path)]
    return [text.trimmed([*map(str.strip, row)]) for _, row in text.rows(path, delimiter)]


def read_10x_folder(folder: Path) -> Matrix:
    matrix = only_file(folder, "matrix.mtx")
    barcodes = [row[0] for row in read_list(only_file(folder, "barcodes.tsv"))]
    features = read_list(listed := only_file(folder, "features.tsv", "genes.tsv"))
    values = read_matrix_market(matrix, genes=len(features), cells=len(barcodes))
    genes = pd.DataFrame(
        {"gene_ids": [row[0] for row in features]},
        index=[row[:2][-1] or row[0] for row in features],
    )
    is_gene = np.array([len(row) < 3 or folded(row[2]) == GENE_FEATURE for row in features], bool)
    if not is_gene.any():
        raise InputError(
            f"{listed} lists no gene. Its columns are the gene's ID, its name and, if there is "
            "a third, `Gene Expression`."
        )
    values = values if is_gene.all() else values[:, is_gene]
    return Matrix(
        str(matrix),
        pd.Index(barcodes),
        genes[is_gene],
        lambda: row_blocks(values),
        findings={NOT_GENES: list(genes.index[~is_gene])},
    )


def require_genome(path: Path, genome: str | None, genomes: list[str]) -> str:
    if genome is None and len(genomes) > 1:
        raise InputError(
            f"{path} holds the genomes {some(genomes)}. Choose one, as in `genome: {genomes[0]}`."
        )
    if genome is not None and genome not in genomes:
        raise InputError(f"{path} has no genome {genome!r}. {suggest(genome, genomes)}")
    return genome or genomes[0]


def listed_values(path: Path, dataset: h5py.Dataset, what: str) -> np.ndarray:
    require_within(path, what, dataset.size)
    return dataset.asstr("utf-8")[:] if h5py.check_string_dtype(dataset.dtype) else dataset[:]


def read_features(path: Path, group: h5py.Group) -> pd.DataFrame:
    """A probe has the name of its gene, so that a gene's probes are summed."""
    source, n_genes = group.get("features", group), group["shape"][0]
    names = list(source) if "features" in group else ["genes", "gene_names"]
    features = pd.DataFrame(
        {
            FEATURE_COLUMNS.get(name, name): listed_values(path, source[name], "genes")
            for name in names
            if getattr(source[name], "shape", None) == (n_genes,) and not name.startswith("_")
        }
    )
    if "gene_id" in features:
        features = features.rename(columns={"gene_ids": "probe_ids", "gene_id": "gene_ids"})
    choices = [name for name in ("gene_name", "gene_names", "name") if name in features]
    if "probe_ids" in features and "gene_name" not in features:
        choices = ["gene_ids"]
    return features.set_axis(pd.Index(features[choices[0]].to_numpy(), dtype=object))


def read_10x_h5(path: Path, *, genome: str | None) -> Matrix:
    with h5py.File(path) as file:
        # Before Cell Ranger 3 each genome had a group. Since then all share the group `matrix`.
        groups = [k for k, v in file.items() if isinstance(v, h5py.Group) and "indptr" in v]
        if not (groups := [key for key in groups if "barcodes" in file[key]]):
            raise InputError(
                f"{path} is neither an h5ad, a loom nor a 10x h5 file of counts. It holds "
                f"{some(file) or 'nothing'}. Export the counts in one of those formats."
            )
        key = "matrix" if "matrix" in groups else require_genome(path, genome, groups)
        n_genes, n_cells = map(int, file[key]["shape"][:2])
        require_shape_within(path, cells=n_cells, genes=n_genes)
        cells = pd.Index(listed_values(path, file[key]["barcodes"], "cells"))
        genes = read_features(path, file[key])

    kinds = genes.get("feature_types", [GENE_FEATURE] * n_genes)
    is_kept = np.array([folded(kind) == GENE_FEATURE for kind in kinds], bool)
    findings = {NOT_GENES: list(genes.index[~is_kept])}
    if "filtered_probes" in genes:  # Cell Ranger counts only these for their genes
        passed = genes.pop("filtered_probes").to_numpy(bool)
        findings["Left out probes that Cell Ranger filters out"] = list(genes["probe_ids"][~passed])
        is_kept &= passed
    if key == "matrix":
        of_gene = np.asarray(genes.get("genome", [""] * n_genes))
        genomes = list(dict.fromkeys(of_gene[is_kept]))
        in_genomes = pd.Series(of_gene[is_kept]).groupby(genes.index[is_kept]).nunique()
        if genome is not None or (in_genomes > 1).any():  # else two species' genes would be summed
            is_kept &= of_gene == require_genome(path, genome, genomes)
        elif len(genomes) > 1:
            findings["Read all the genomes, since `genome` chooses none,"] = genomes
    genes = genes[is_kept]
    if genome is not None:  # a reference of several genomes puts theirs before each gene's name
        genes = genes.rename(index=lambda name: re.sub(f"^{re.escape(genome)}_+", "", name))

    def blocks() -> Iterator[sparse.csr_matrix]:
        with h5py.File(path) as file:
            for block in stored_blocks(file[key], shape=(n_cells, n_genes)):
                yield block if is_kept.all() else block[:, is_kept]

    return Matrix(str(path), cells, genes, blocks, findings=findings)
