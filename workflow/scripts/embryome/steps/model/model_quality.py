"""Scores the model on held-out cells, beside its baselines."""

from embryome.model.quality import model_quality
from embryome.steps.job import Job
from embryome.store.metrics import write_metrics
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    encoder = load_encoder(job.input["model"], device=job.settings["device"])
    quality = model_quality(encoder, read_tokens(job.input["tokens"], counts=True), job.settings)
    write_metrics(quality, job.output["quality"])
