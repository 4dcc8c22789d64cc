"""The outputs of Cell Ranger and STARsolo: a folder with a Matrix Market file, or an h5 file."""

import warnings
from pathlib import Path

import pandas as pd
import scipy.io
from scipy import sparse

from embryome.errors import InputError
from embryome.inputs import text
from embryome.inputs.matrix import Matrix, row_blocks

GENE_FEATURE = "Gene Expression"


def only_file(folder: Path, *names: str) -> Path:
    """A name may have a prefix, as in GEO's files, and may be gzipped."""
    patterns = [f"*{name}{ending}" for name in names for ending in ("", ".gz")]
    found = [path for pattern in patterns for path in folder.glob(pattern)]
    if len({path.name.removesuffix(".gz") for path in found}) != 1:
        raise InputError(
            f"{folder} holds {len(found)} files named {' or '.join(names)}. A 10x folder has one "
            "matrix.mtx, one barcodes.tsv and one features.tsv or genes.tsv, gzipped or not."
        )
    return found[0]


def read_10x_folder(folder: Path) -> Matrix:
    matrix = only_file(folder, "matrix.mtx")
    barcodes = [fields[0] for _, fields in text.rows(only_file(folder, "barcodes.tsv"), "\t")]
    features = [row for _, row in text.rows(only_file(folder, "features.tsv", "genes.tsv"), "\t")]
    try:
        values = sparse.csr_matrix(scipy.io.mmread(matrix, spmatrix=False).T)
    except (ValueError, EOFError) as error:
        raise InputError(f"{matrix} is damaged or incomplete: {error}") from None
    if values.shape != (len(barcodes), len(features)):
        raise InputError(
            f"{matrix} has {values.shape[1]:,} genes x {values.shape[0]:,} cells, but the folder "
            f"lists {len(features):,} features and {len(barcodes):,} barcodes. Those lists have "
            "no header, and must come from the same run as the matrix."
        )
    kept = [place for place, row in enumerate(features) if row[2:3] in ([], [GENE_FEATURE])]
    genes = pd.DataFrame(
        {"gene_ids": [features[place][0] for place in kept]},
        index=[features[place][:2][-1] for place in kept],
    )
    return Matrix(str(matrix), pd.Index(barcodes), genes, lambda: row_blocks(values[:, kept]))


def read_10x_h5(path: Path) -> Matrix:
    import scanpy as sc  # takes seconds, and no other format needs it

    try:
        with warnings.catch_warnings(action="ignore"):  # about repeated names, which are summed
            data = sc.read_10x_h5(path)
    except Exception as error:  # scanpy raises a bare Exception for a missing part
        raise InputError(f"{path} is neither an h5ad nor a 10x h5 file: {error}") from None
    return Matrix(str(path), data.obs_names, data.var, lambda: row_blocks(data.X))
