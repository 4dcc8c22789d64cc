"""Matches the known network to the atlas's genes, and scores each stage's network against it."""

from scipy import sparse

from embryome.atlas.networks.known import (
    ENDS,
    known_edges,
    known_pairs,
    listed_edges,
    planted_edges,
)
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.steps.job import Job
from embryome.store.tokens import read_vocabulary
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    vocabulary = read_vocabulary(job.input["tokens"])
    if listed := job.input.get("listed"):
        sheet = read_sheet(listed, required=ENDS)
        require_filled(sheet, listed, ENDS)
        ends = listed_edges(sheet, vocabulary, where=listed)
    else:
        ends = planted_edges(read_table(job.input["planted"]), vocabulary)
    known = known_pairs(*ends, size=vocabulary.size)
    tables = map(read_table, job.input.all("networks"))
    networks = dict(zip(job.settings["stages"], tables, strict=True))
    sparse.save_npz(job.output["known"], known)
    write_table(known_edges(networks, known, vocabulary), job.output["scores"])
