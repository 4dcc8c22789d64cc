"""Unpacks a zipped source."""

from embryome.inputs.archives.zipped import unpack
from embryome.steps.job import Job


def run(job: Job) -> None:
    unpack(job.input["archive"], job.output["file"])
