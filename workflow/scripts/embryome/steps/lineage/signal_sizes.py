"""Measures how much variation each class of genes has left, and how much of it is collective."""

from embryome.lineage.variation.effect_sizes import signal_sizes
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.store.variation import read_expression
from embryome.tables import read_table


def run(job: Job) -> None:
    classes = {name: read_expression(job.input[name]) for name in ("zygotic", "maternal")}
    summary, stage = read_table(job.input["summary"]), int(job.wildcards["stage"])
    estimates = signal_sizes(classes, summary, stage=stage, **job.settings)
    write_named({"estimates": estimates}, job.output, stage=stage)
