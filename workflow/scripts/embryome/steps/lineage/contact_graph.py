"""Every stage's contacts, sisters and positions, checked against each other."""

from embryome.inputs.embryo_shape import read_shape
from embryome.steps.job import Job
from embryome.store.stage_tables import write_named


def run(job: Job) -> None:
    paths = {name: job.input.get(name) for name in ("contacts", "areas", "sisters", "positions")}
    write_named(read_shape(**job.settings | paths), job.output)
