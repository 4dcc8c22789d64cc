"""Tests and searches datasets of one number of embryos, simulated from a model."""

from embryome.inputs.given_model import read_given_model
from embryome.lineage.modes.power import Truth, power_tables
from embryome.steps.job import Job
from embryome.store.sparse_model import read_model
from embryome.store.stage_tables import read_caveat, write_named
from embryome.store.variation import read_expression, read_layout


def run(job: Job) -> None:
    named, stage = (
        read_layout(job.input, copies=job.settings["copies"]),
        int(job.wildcards["stage"]),
    )
    if given := job.input.get("given"):
        truth = read_given_model(given, str(stage), named, job.settings["power"]["variances"])
    else:
        fit, caveat = read_model(job.input["model"], named.layout), read_caveat(job.input["signal"])
        truth = Truth(fit.model, fit.parameters, fit.members, source="fitted", caveat=caveat)
    cells, embryos = (
        read_expression(job.input["zygotic"]).expression.cells,
        int(job.wildcards["embryos"]),
    )
    settings = {key: job.settings[key] for key in ("power", "shuffles", "sparse", "seed")}
    tables = power_tables(truth, cells, stage=stage, embryos=embryos, **settings)
    write_named(tables, job.output, stage=stage)
