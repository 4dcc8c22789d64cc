"""Ranks the groups of terms, and fits the fewest top ones that explain the covariances."""

import numpy as np

from embryome.lineage.modes.sparse import sparse_model
from embryome.steps.job import Job
from embryome.store.penalised_fits import read_fits
from embryome.store.sparse_model import write_model
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_layout


def run(job: Job) -> None:
    named, stage = (
        read_layout(job.input, copies=job.settings["copies"]),
        int(job.wildcards["stage"]),
    )
    draws, fits = np.load(job.input["draws"]), read_fits(job.input.all("fits"))
    caveat = read_caveat(job.input["signal"])
    fitted, tables = sparse_model(named, draws, fits, sparse=job.settings["sparse"], caveat=caveat)
    write_model(fitted, job.output["model"])
    write_named(tables, job.output, stage=stage)
    job.tell(f"Stage {stage}. {tables['summary'].statement.item()} {caveat}".strip())
