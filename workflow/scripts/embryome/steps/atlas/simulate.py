"""Writes a simulated atlas, with its gene sets and the truth about it."""

from pathlib import Path

import anndata as ad
import h5py
import numpy as np
import pandas as pd

from embryome.simulate.atlas import AtlasSettings, SimulatedAtlas, simulate_atlas
from embryome.steps.job import Job
from embryome.tables import read_table, write_table

OBS_NAMES = {"time": "timepoint", "embryo": "fish", "domain": "domain", "cell_type": "cell_type"}


def write_counts(atlas: SimulatedAtlas, path: Path) -> None:
    """Appends block by block, so that memory does not grow with the number of cells."""
    obs = atlas.cells.set_index("cell")[list(OBS_NAMES)].rename(columns=OBS_NAMES)
    genes = atlas.genes.set_index("gene")
    var = pd.DataFrame({"mt": genes["role"] == "mitochondrial"})
    ad.AnnData(obs=obs, var=var).write_h5ad(path)
    blocks = atlas.blocks()
    with h5py.File(path, "a") as file:
        ad.io.write_elem(file, "X", next(blocks), dataset_kwargs={"indptr_dtype": np.int64})
        counts = ad.io.sparse_dataset(file["X"])
        for block in blocks:
            counts.append(block)


def run(job: Job) -> None:
    settings = AtlasSettings(**job.settings["simulate"])
    atlas = simulate_atlas(read_table(job.input["design"]), settings, rng=job.rng())
    write_counts(atlas, job.output["counts"])

    sets, genes = atlas.gene_sets, atlas.genes
    lines = ["\t".join([row.term, row.role, *row.genes]) for row in sets.itertuples()]
    job.output["gene_sets"].write_text("\n".join(lines) + "\n")
    factors = genes.loc[genes["transcription_factor"], "gene"]
    job.output["transcription_factors"].write_text("\n".join(factors) + "\n")
    write_table(genes.drop(columns="program_index"), job.output["true_genes"])
    write_table(sets.drop(columns="genes"), job.output["true_gene_sets"])
    write_table(atlas.trends, job.output["true_trends"])
