"""Clusters each stage as scanpy would, and compares that with the cell types."""

import anndata
import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

from embryome.arrays import Floats, Ints
from embryome.lineage.types.leiden import standard_leiden
from embryome.steps.job import Job
from embryome.steps.lineage.stage_files import stage_counts
from embryome.tables import read_tables, write_table

FEWEST_CELLS = 4


def run(job: Job) -> None:
    counts = anndata.read_h5ad(job.input["counts"])
    typed = read_tables(job.input.all("cell_types")).set_index("cell")
    tables, scores = [], []
    for stage in sorted(set(counts.obs["stage"][typed.index])):
        data = stage_counts(counts, stage)
        cells = typed.loc[list(data.obs_names), ["embryo", "cell_type"]].reset_index()
        labels: Ints = np.zeros(len(cells), int)
        pcs: Floats = np.zeros((len(cells), 2))
        if len(cells) >= FEWEST_CELLS:
            labels, pcs = standard_leiden(data.X, rng=job.rng())
        names = [f"L{label + 1}" for label in labels]
        tables.append(cells.assign(stage=stage, cluster=names, pc1=pcs[:, 0], pc2=pcs[:, 1]))
        scores.append(
            {"stage": stage, "clusters": len(set(names))}
            | {f"ari_{key}": adjusted_rand_score(cells[key], names) for key in cells.columns[1:]}
        )
    write_table(pd.concat(tables), job.output["clusters"])
    write_table(pd.DataFrame(scores), job.output["agreement"])
