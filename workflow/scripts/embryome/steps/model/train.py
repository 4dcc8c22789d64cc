"""Trains the model, from its last checkpoint if an earlier run was killed."""

from embryome.model.fitting import train_model
from embryome.steps.job import Job
from embryome.store.model import Bert, write_model
from embryome.store.resume import resume_file
from embryome.store.tokens import read_json, read_tokens
from embryome.tables import write_table


def run(job: Job) -> None:
    tokens, folder = read_tokens(job.input["tokens"], counts=True), job.output["model"]
    settings = {key: job.settings[key] for key in ("model", "training", "device")}
    settings["seed"] = int(job.wildcards.get("seed") or job.settings["seed"])
    if best := job.input.get("best"):
        settings |= {key: settings[key] | values for key, values in read_json(best).items()}
    checkpoint = resume_file(folder.parent, "train", tokens, settings, job.code)
    model, curve = train_model(tokens, settings, checkpoint=checkpoint)
    write_model(folder, Bert.of(model), tokens.vocabulary, job.settings | settings)
    write_table(curve, job.output["curve"])
    for leftover in checkpoint.parent.glob("train-*"):
        leftover.unlink()
