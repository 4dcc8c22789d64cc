"""The order of an atlas's cells, genes and sheet rows changes no number."""

import anndata as ad
import numpy as np
import pandas as pd

from reordered_atlases import write_twice


def test_every_analysis_is_given_the_same_counts_and_labels(snakemake, tmp_path):
    datasets = write_twice(tmp_path, cells=200, genes=200)
    targets = [f"results/{name}/tables/cells.tsv" for name in datasets]
    snakemake(tmp_path, *targets, config={"datasets": datasets})
    assert len({(tmp_path / target).read_bytes() for target in targets}) == 1

    one, other = (ad.read_h5ad(tmp_path / "results" / name / "counts.h5ad") for name in datasets)
    for part in ("data", "indices", "indptr"):
        np.testing.assert_array_equal(getattr(one.X, part), getattr(other.X, part))
    pd.testing.assert_frame_equal(one.var, other.var)
    given = ad.read_h5ad(tmp_path / datasets["reordered"]["counts"])
    assert given.obs_names[other.obs["input_row"]].equals(other.obs_names)
