"""Prunes and measures one stage's network on the panel of genes that all stages share."""

from embryome.atlas.networks.edges import edge_table
from embryome.atlas.networks.stage_topology import stage_topology
from embryome.steps.job import Job
from embryome.store.networks import PANEL, read_candidates
from embryome.tables import write_table


def run(job: Job) -> None:
    candidates = read_candidates(job.input["candidates"] / job.wildcards["stage"] / PANEL)
    edges = edge_table(candidates, **job.settings["attention"])
    found = stage_topology(
        edges,
        candidates,
        stage=job.wildcards["stage"],
        seed=job.settings["seed"],
        **job.settings["topology"],
    )
    write_table(edges, job.output["panel_edges"])
    write_table(found.network.assign(**job.settings["network"]), job.output["network"])
    write_table(found.genes, job.output["genes"])
    write_table(found.degrees, job.output["degrees"])
    found.graph.write_graphml(str(job.output["panel_graphml"]))
