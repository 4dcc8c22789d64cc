"""Prunes a stage's own network, and gives its edges, hubs and modules with their stability."""

from embryome.atlas.networks.stability import own_network
from embryome.steps.job import Job
from embryome.store.networks import OWN, RESAMPLES, read_candidates, read_resamples
from embryome.tables import write_table


def run(job: Job) -> None:
    folder = job.input["candidates"] / job.wildcards["stage"]
    found = own_network(
        read_candidates(folder / OWN),
        read_resamples(folder / RESAMPLES),
        stage=job.wildcards["stage"],
        seed=job.settings["seed"],
        **job.settings["attention"],
        **job.settings["topology"],
    )
    write_table(found.edges, job.output["edges"])
    write_table(found.modules, job.output["modules"])
    write_table(found.hubs, job.output["hubs"])
    found.graph.write_graphml(str(job.output["graphml"]))
