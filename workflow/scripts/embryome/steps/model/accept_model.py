"""Stops the run if the model failed. A job of its own, so that the model and verdict survive."""

import json

from embryome.errors import InputError
from embryome.steps.job import Job


def run(job: Job) -> None:
    verdict = json.loads(job.input["verdict"].read_text())
    if not verdict["passed"]:
        raise InputError(verdict["message"])
    job.output["accepted"].touch()
