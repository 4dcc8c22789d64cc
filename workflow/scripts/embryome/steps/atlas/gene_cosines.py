"""Each gene's cosine moments within each embryo, at this job's share of the time points."""

from embryome.atlas.similarity.gene_cosines import gene_cosines
from embryome.steps.job import Job
from embryome.store.cosines import write_cosines
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table


def run(job: Job) -> None:
    settings, part = job.settings, int(job.wildcards["part"])
    encoder = load_encoder(job.input["model"], device=settings["device"], **settings["inference"])
    tokens = read_tokens(job.input["tokens"], counts=encoder.by_level)
    cells = read_table(job.input["cells"])
    cosines = gene_cosines(encoder, tokens, cells, **settings["similarity"], part=part)
    write_cosines(cosines, job.output["cosines"])
