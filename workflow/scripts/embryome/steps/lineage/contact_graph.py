"""Every stage's contacts, sisters and positions, checked against each other."""

from embryome.inputs.embryo_shape import read_shape
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named


def run(job: Job) -> None:
    shape = read_shape(
        contacts=job.input.get("contacts"),
        areas=job.input.get("areas"),
        sisters=job.input.get("sisters"),
        positions=job.input.get("positions"),
        **job.settings,
    )
    write_named(shape, job.output)
