"""Normalises one stage's counts with Sanity."""

import anndata
import numpy as np
import pandas as pd

from embryome.lineage.sanity import normalize
from embryome.steps.job import Job
from embryome.steps.lineage.stage_files import stage_counts


def run(job: Job) -> None:
    stage = stage_counts(anndata.read_h5ad(job.input["counts"]), int(job.wildcards["stage"]))
    has_reads = stage.X.any(axis=0)
    counts = stage.X[:, has_reads]
    posterior = normalize(counts, threads=job.threads)
    by_embryo = pd.DataFrame(counts > 0).groupby(stage.obs["embryo"].to_numpy(str)).any()
    anndata.AnnData(
        np.ascontiguousarray(posterior.mean),
        obs=stage.obs,
        var=stage.var[has_reads].assign(
            most_reads=counts.max(axis=0), in_every_embryo=by_embryo.all().to_numpy()
        ),
        layers={"error": np.ascontiguousarray(posterior.error)},
    ).write_h5ad(job.output["expression"])
