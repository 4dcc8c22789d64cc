"""Writes the verdict on the model, and what to change if it failed."""

import json

from embryome.model.gate import judge
from embryome.steps.job import Job
from embryome.store.metrics import read_metrics


def run(job: Job) -> None:
    origin = "pretrained" if job.settings["pretrained"] else job.settings["training"]["start"]
    quality, folder = read_metrics(job.input["quality"]), job.output["verdict"].parents[1]
    passed, message = judge(quality, **job.settings["gate"], origin=origin)
    if not passed:
        message += (
            f" The weights are kept in {folder / 'model'}. To see the losses, run the same "
            f"command with the target {folder / 'figures/training.png'}."
        )
    (job.tell if passed else print)(message)
    job.output["verdict"].write_text(json.dumps({"passed": passed, "message": message}) + "\n")
