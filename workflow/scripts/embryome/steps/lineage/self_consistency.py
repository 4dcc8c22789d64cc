"""Repeats the sparse search on data simulated from its own result."""

from embryome.lineage.modes.resimulation import search_again
from embryome.steps.job import Job
from embryome.store.sparse_model import read_model
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_expression, read_layout


def run(job: Job) -> None:
    named = read_layout(job.input, copies=job.settings["copies"])
    stage = int(job.wildcards["stage"])
    tables = search_again(
        read_model(job.input["model"], named.layout),
        named,
        read_expression(job.input["zygotic"]).expression,
        stage=stage,
        sparse=job.settings["sparse"],
        seed=job.settings["seed"],
        caveat=read_caveat(job.input["signal"]),
    )
    write_named(tables, job.output, stage=stage)
