"""The losses of each held-out cell, and of as many cells that the model was trained on."""

from embryome.model.quality import cell_losses
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    encoder = load_encoder(job.input["model"], device=job.settings["device"])
    tokens, cells = read_tokens(job.input["tokens"], counts=True), read_table(job.input["cells"])
    write_table(cell_losses(encoder, tokens, cells, job.settings), job.output["losses"])
