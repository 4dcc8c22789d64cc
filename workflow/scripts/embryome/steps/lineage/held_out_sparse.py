"""Repeats the sparse search with embryos left out, for its intervals and its held-out eta."""

from embryome.lineage.modes.held_out_sparse import held_out_sparse
from embryome.steps.job import Job
from embryome.store.sparse_model import read_model
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_expression, read_layout
from embryome.tables import read_table


def run(job: Job) -> None:
    named, stage = (
        read_layout(job.input, copies=job.settings["copies"]),
        int(job.wildcards["stage"]),
    )
    tables = held_out_sparse(
        read_model(job.input["model"], named.layout),
        named,
        read_expression(job.input["zygotic"]).expression,
        **{name: read_table(job.input[name]) for name in ("growth", "penalties", "positions")},
        **{key: job.settings[key] for key in ("held_out", "sparse", "sides", "seed")},
        stage=stage,
        caveat=read_caveat(job.input["signal"]),
    )
    write_named(tables, job.output, stage=stage)
