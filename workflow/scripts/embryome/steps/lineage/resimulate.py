"""Simulates a stage's data from its own sparse model."""

from embryome.lineage.modes.resimulation import resimulate_stage
from embryome.steps.job import Job
from embryome.store.sparse_model import read_model
from embryome.store.variation import read_expression, read_layout, write_expression


def run(job: Job) -> None:
    layout = read_layout(job.input, copies=job.settings["copies"]).layout
    zygotic, fitted = read_expression(job.input["zygotic"]), read_model(job.input["model"], layout)
    stage, seed = int(job.wildcards["stage"]), job.settings["seed"]
    write_expression(
        resimulate_stage(zygotic, fitted, stage=stage, seed=seed), job.output["zygotic"]
    )
