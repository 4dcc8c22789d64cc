"""Compares the sparse model with the one inferred from data that it generated."""

from embryome.lineage.modes.consistency import self_consistency
from embryome.steps.job import Job
from embryome.store.sparse_model import read_model
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_layout


def run(job: Job) -> None:
    named, stage = (
        read_layout(job.input, copies=job.settings["copies"]),
        int(job.wildcards["stage"]),
    )
    true, found = (read_model(job.input[name], named.layout) for name in ("model", "again"))
    count, seed = job.settings["modes"]["count"], job.settings["seed"]
    caveat = read_caveat(job.input["signal"])
    tables = self_consistency(
        true, found, named, stage=stage, count=count, seed=seed, caveat=caveat
    )
    write_named(tables, job.output, stage=stage)
