"""Finds a stage's cell types again with each fold of embryos left out, and counts them."""

import anndata
import numpy as np
import pandas as pd

from embryome.lineage.variation.effect_sizes import Estimate
from embryome.lineage.variation.jackknife import deal_folds
from embryome.steps.job import Job
from embryome.steps.lineage.cell_types import find_types
from embryome.steps.lineage.estimate_files import estimates_table
from embryome.steps.lineage.variation_files import write_tables
from embryome.tables import read_table


def run(job: Job) -> None:
    data, rng = anndata.read_h5ad(job.input["expression"]), job.rng()
    data = data[:, data.var["in_every_embryo"].to_numpy()]
    embryos = pd.factorize(data.obs["embryo"])[0]
    folds = deal_folds(embryos, job.settings["held_out"]["folds"], rng=rng)
    observed = read_table(job.input["cell_types"]).cell_type.nunique()
    counts = [len(find_types(job, data[kept].copy(), rng).types) for kept in folds]
    ends = (min(observed, *counts), max(observed, *counts)) if counts else (np.nan, np.nan)
    write_tables(job, estimates=estimates_table({("cell types", "all"): Estimate(observed, *ends)}))
