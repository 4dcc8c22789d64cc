"""Scores each stage's exported network against the known one."""

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.atlas.networks.measures import known_share
from embryome.steps.job import Job
from embryome.store.tokens import read_vocabulary
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    known, vocabulary = sparse.load_npz(job.input["known"]), read_vocabulary(job.input["tokens"])
    rows = []
    for stage, path in zip(job.settings["stages"], job.input.all("networks"), strict=True):
        edges = read_table(path)
        ends = np.stack([vocabulary.tokens_of(edges[end]) for end in ("source", "target")])
        genes, (source, target) = np.unique(ends, return_inverse=True)
        rows.append({"stage": stage} | known_share(source, target, known[genes][:, genes]))
    write_table(pd.DataFrame(rows), job.output["scores"])
