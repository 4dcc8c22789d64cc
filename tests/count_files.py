"""Writes one count matrix in the formats that users have."""

import gzip
import io

import anndata as ad
import h5py
import numpy as np
import pandas as pd
import scipy.io
from scipy import sparse

from embryome.inputs.counts import open_counts

SETTINGS = {
    "layer": "X",
    "gene_names": None,
    "spike_ins": r"ERCC-\d",
    "round_counts": False,
    "cells_in": "auto",
    "only_listed_cells": False,
}


def counts_read(path, listed=None, **settings):
    """Each gene's count in each cell, as the workflow reads them."""
    counts = open_counts(path, SETTINGS | settings, listed=listed)
    values = sparse.vstack(list(counts.blocks())).toarray()
    return pd.DataFrame(values, index=counts.cells, columns=counts.genes.index).to_dict()


def names(values):
    return pd.DataFrame(index=pd.Index(list(values), dtype=object))


def h5ad(path, counts, form=np.asarray, place="X"):
    """Counts that are not in X leave normalised values there."""
    values = form(counts.to_numpy())
    data = ad.AnnData(values, obs=names(counts.index), var=names(counts.columns))
    if place != "X":
        if place == "raw":
            data.raw = data.copy()
            data = data[:, :2].copy()
        else:
            data.layers[place] = values
        data.X = np.log1p(counts.to_numpy()[:, : data.n_vars])
    data.write_h5ad(path)
    return path


def put_sparse(group, matrix):
    for part in ("data", "indices", "indptr"):
        group[part] = getattr(matrix, part)


def put_old_table(file, key, table):
    """The layout of anndata 0.7, which Zebrahub has."""
    group = file.create_group(key)
    group.attrs.update({"encoding-type": "dataframe", "encoding-version": "0.1.0"})
    group.attrs.update({"_index": "_index", "column-order": list(table.columns)})
    group["_index"] = np.array(list(table.index), dtype=h5py.string_dtype())
    for name, column in table.items():
        if column.dtype.kind in "bif":
            group[name] = column.to_numpy()
            continue
        codes, categories = pd.factorize(column, sort=True)
        listed = group.create_dataset(
            f"__categories/{name}", data=np.array(list(categories), dtype=h5py.string_dtype())
        )
        listed.attrs["ordered"] = False
        group[name] = codes.astype(np.int16)
        group[name].attrs["categories"] = listed.ref


def old_h5ad(path, obs, var, matrices):
    with h5py.File(path, "w") as file:
        put_old_table(file, "obs", obs)
        put_old_table(file, "var", var)
        for key, values in matrices.items():
            group = file.create_group(key)
            group.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0"})
            group.attrs["shape"] = values.shape
            put_sparse(group, sparse.csr_matrix(values, dtype=np.float32))
    return path


def oldest_h5ad(path, counts):
    """The layout of anndata 0.6."""
    with h5py.File(path, "w") as file:
        for key, index in (("obs", counts.index), ("var", counts.columns)):
            file[key] = np.array([(name.encode(),) for name in index], dtype=[("index", "S20")])
        group = file.create_group("X")
        group.attrs.update({"h5sparse_format": "csr", "h5sparse_shape": counts.shape})
        put_sparse(group, sparse.csr_matrix(counts.to_numpy()))
    return path


def tenx_folder(folder, counts, version=3):
    """Version 3 is gzipped, and here has an antibody beside the genes."""
    values = counts.to_numpy().T
    features = [f"id{place}\t{gene}" for place, gene in enumerate(counts.columns)]
    if version == 3:
        values = np.vstack([values, np.ones_like(values[0])])
        features = [f"{row}\tGene Expression" for row in features] + ["ab\tCD3\tAntibody Capture"]
    scipy.io.mmwrite(matrix := io.BytesIO(), sparse.coo_matrix(values))
    folder.mkdir()
    for name, content in {
        "matrix.mtx": matrix.getvalue(),
        "barcodes.tsv": "\n".join(counts.index).encode(),
        "features.tsv" if version == 3 else "genes.tsv": "\n".join(features).encode(),
    }.items():
        if version == 3:
            name, content = f"{name}.gz", gzip.compress(content)
        (folder / name).write_bytes(content)
    return folder


def tenx_h5(path, counts):
    n_genes = counts.shape[1]
    with h5py.File(path, "w") as file:
        group = file.create_group("matrix")
        put_sparse(group, sparse.csr_matrix(counts.to_numpy(dtype=np.int32)))
        group["shape"] = counts.shape[::-1]
        for key, values in {
            "barcodes": counts.index,
            "features/name": counts.columns,
            "features/id": [f"id{place}" for place in range(n_genes)],
            "features/feature_type": ["Gene Expression"] * n_genes,
            "features/genome": ["test"] * n_genes,
        }.items():
            group[key] = np.array(list(values), dtype="S")
    return path


def table(path, counts, **options):
    counts.to_csv(path, **options)
    return path
