"""Joins the stages' topologies, and finds each stage's influencers and influenced genes."""

from embryome.atlas.networks.influence import influence
from embryome.steps.job import Job
from embryome.tables import read_tables, write_table

BY_STAGE = ("network", "genes", "degrees", "modules", "hubs")


def run(job: Job) -> None:
    tables = {name: read_tables(job.input.all(name)) for name in BY_STAGE}
    tables["influence"] = influence(tables["genes"], **job.settings["influence"])
    for name, table in tables.items():
        write_table(table, job.output[name])
