"""Measures one stage's network, and exports it with its modules and hubs."""

from embryome.atlas.networks.stage_topology import stage_topology
from embryome.steps.job import Job
from embryome.store.networks import read_candidates
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    found = stage_topology(
        read_table(job.input["edges"]),
        read_candidates(job.input["attention"]),
        stage=job.wildcards["stage"],
        seed=job.settings["seed"],
        **job.settings["topology"],
    )
    write_table(found.network, job.output["network"])
    write_table(found.genes, job.output["genes"])
    write_table(found.degrees, job.output["degrees"])
    found.graph.write_graphml(str(job.output["graphml"]))
