"""Fits the embryo-wide, sister and neighbour models, to all embryos and with some left out."""

import numpy as np

from embryome.lineage.modes.hypotheses import fit_hypotheses, held_out_hypotheses
from embryome.steps.job import Job
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_expression, read_layout


def run(job: Job) -> None:
    named, stage = (
        read_layout(job.input, copies=job.settings["copies"]),
        int(job.wildcards["stage"]),
    )
    draws, caveat = np.load(job.input["draws"]), read_caveat(job.input["signal"])
    tables = fit_hypotheses(named, draws, caveat=caveat)
    zygotic = read_expression(job.input["zygotic"])
    folds, seed = job.settings["held_out"]["folds"], job.settings["seed"]
    tables |= held_out_hypotheses(
        named, zygotic, tables["scores"], stage=stage, folds=folds, seed=seed
    )
    write_named(tables, job.output, stage=stage)
