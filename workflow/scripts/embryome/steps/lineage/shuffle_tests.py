"""Tests each class of genes for collective variation, and gives the stage its verdict."""

from embryome.lineage.variation.signal import judge_signal
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named
from embryome.store.variation import read_expression
from embryome.tables import read_table


def run(job: Job) -> None:
    classes = {name: read_expression(job.input[name]) for name in ("zygotic", "maternal")}
    summary, stage = read_table(job.input["summary"]), int(job.wildcards["stage"])
    tables = judge_signal(classes, summary, stage=stage, **job.settings)
    write_named(tables, job.output, stage=stage)
