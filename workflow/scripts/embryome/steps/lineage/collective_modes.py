"""Describes the sparse model: its graph, and its leading modes in cells, genes and body axes."""

from embryome.lineage.modes.mode_tables import describe_modes
from embryome.steps.job import Job
from embryome.store.sparse_model import read_model
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_expression, read_layout
from embryome.tables import read_table


def run(job: Job) -> None:
    named = read_layout(job.input, copies=job.settings["copies"])
    tables = describe_modes(
        read_model(job.input["model"], named.layout),
        named,
        read_expression(job.input["zygotic"]),
        read_table(job.input["positions"]),
        count=job.settings["modes"]["count"],
        sides=job.settings["sides"],
        caveat=read_caveat(job.input["signal"]),
    )
    write_named(tables, job.output, stage=int(job.wildcards["stage"]))
