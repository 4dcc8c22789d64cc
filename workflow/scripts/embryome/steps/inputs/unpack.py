"""Unpacks a zipped source."""

from embryome.inputs.zipped import unpack
from embryome.steps.job import Job


def run(job: Job) -> None:
    unpack(job.input["archive"], job.output["file"])
