"""Removes each of the user's genes on its own, in every stage and cell type."""

from embryome.atlas.perturbation.removal import removal_for
from embryome.atlas.perturbation.screen import screen
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    encoder = load_encoder(job.input["model"], device="cpu")
    found = screen(
        removal_for(encoder, read_tokens(job.input["tokens"], counts=True)),
        read_table(job.input["cells"]),
        genes=job.settings["knockout"],
        stages=list(job.settings["stages"]),
        seed=job.settings["seed"],
        **job.settings["mask"],
    )
    for name, table in found._asdict().items():
        write_table(table, job.output[name])
