"""Finds the domains that vary together from embryo to embryo, and their collective modes."""

from embryome.atlas.latent.modes import latent_modes
from embryome.steps.job import Job
from embryome.store.embeddings import read_kept_embeddings
from embryome.tables import write_table


def run(job: Job) -> None:
    cells, embeddings = read_kept_embeddings(job.input["embeddings"])
    found = latent_modes(embeddings, cells, **job.settings["bridge"], seed=job.settings["seed"])
    for name, table in found._asdict().items():
        write_table(table, job.output[name])
