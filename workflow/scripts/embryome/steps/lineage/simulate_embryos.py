"""Writes simulated embryos as a user's files, with the truth beside them."""

import anndata
import numpy as np
import pandas as pd

from embryome.lineage.geometry import geometries
from embryome.simulate.embryos import Design, simulate_embryos
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    settings = job.settings["simulate"]
    embryos = {int(stage): count for stage, count in settings["embryos"].items()}
    design = Design(**(settings | {"embryos": embryos}), sides=job.settings["sides"])
    shapes = geometries(read_table(job.input["contacts"]), sides=2)
    genome, by_stage = simulate_embryos(design, shapes, rng=job.rng())
    stages = by_stage.values()

    cells = pd.concat([stage.cells for stage in stages])
    anndata.AnnData(
        np.concatenate([stage.counts for stage in stages]),
        obs=pd.DataFrame(index=pd.Index(cells.cell.tolist(), dtype=object)),
        var=pd.DataFrame(index=pd.Index(genome.names, dtype=object)),
        uns={"simulated": True},
    ).write_h5ad(job.output["counts"])
    write_table(cells[["cell", "embryo", "stage", "mother"]], job.output["cells"])
    write_table(cells, job.output["true_cells"])
    for name in ("markers", "terms"):
        tables = [getattr(stage, name) for stage in stages]
        write_table(
            pd.concat([table for table in tables if len(table)] or tables), job.output[name]
        )

    genes = pd.DataFrame({"gene": genome.names, "zygotic": genome.is_maternal == 0})
    for number, stage in by_stage.items():
        for pc, loadings in enumerate(stage.loadings if stage.loadings.any() else [], start=1):
            genes[f"stage{number}_PC{pc}"] = loadings
    write_table(genes, job.output["true_genes"])
