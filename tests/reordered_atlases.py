"""One simulated atlas, saved as it is and with the rows of every file in another order."""

import anndata as ad
import numpy as np
import pandas as pd

from simulated_atlases import STAGES, counts_of, make_atlas


def write_twice(folder, **simulate):
    """The two datasets of a config."""
    atlas, rng = make_atlas(**simulate), np.random.default_rng(0)
    adata = ad.AnnData(counts_of(atlas), obs=atlas.obs[[]], var=atlas.var)
    adata.obs_names, adata.var_names = (
        names.astype(object) for names in (adata.obs_names, adata.var_names)
    )
    sets = pd.Series("\t".join([row.term, "", *row.genes]) for row in atlas.gene_sets.itertuples())
    factors = atlas.genes.loc[atlas.genes["transcription_factor"], "gene"]
    datasets = {}
    for name, order in {"plain": np.arange, "reordered": rng.permutation}.items():
        adata[order(adata.n_obs)][:, order(adata.n_vars)].copy().write_h5ad(folder / f"{name}.h5ad")
        atlas.obs.iloc[order(adata.n_obs)].to_csv(folder / f"{name}.csv")
        for suffix, lines in {"gmt": sets, "txt": factors}.items():
            (folder / f"{name}.{suffix}").write_text(
                "\n".join(lines.iloc[order(len(lines))]) + "\n"
            )
        datasets[name] = {
            "kind": "atlas",
            "preset": "small",
            "counts": f"{name}.h5ad",
            "cells": f"{name}.csv",
            "gene_sets": {"sets": f"{name}.gmt"},
            "transcription_factors": f"{name}.txt",
            "columns": {
                "time": "timepoint",
                "embryo": "fish",
                "domain": "domain",
                "cell_type": "cell_type",
            },
            "stages": STAGES,
        }
    return datasets
