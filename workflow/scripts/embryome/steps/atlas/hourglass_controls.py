"""Joins the control networks' measures, and gives each stage's value and the waist's depth."""

from embryome.atlas.networks.hourglass import hourglass_controls
from embryome.atlas.stages import focus_order
from embryome.steps.job import Job
from embryome.tables import read_table, read_tables, write_table


def run(job: Job) -> None:
    tables = hourglass_controls(
        read_tables(job.input.all("measures")),
        read_table(job.input["design"]),
        read_table(job.input["topology"]),
        focus=focus_order(job.settings),
    )
    for name, table in tables._asdict().items():
        write_table(table, job.output[name])
