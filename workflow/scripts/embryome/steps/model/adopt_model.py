"""Copies a trained model in, so that the dataset's results stand alone."""

import shutil

from embryome.steps.job import Job


def run(job: Job) -> None:
    job.output["model"].mkdir(parents=True)
    for file in job.input["pretrained"].iterdir():
        if file.is_file() and not file.name.startswith("."):
            shutil.copyfile(file, job.output["model"] / file.name)
