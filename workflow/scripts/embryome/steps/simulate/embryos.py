"""Writes simulated embryos as a user's files, with the truth beside them."""

from embryome.simulate.lineage import simulate_lineage
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    counts, tables = simulate_lineage(read_table(job.input["contacts"]), **job.settings)
    counts.write_h5ad(job.output["counts"])
    for name, table in tables.items():
        write_table(table, job.output[name])
