"""Measures this job's share of the control networks, and rewires the model's own."""

from scipy import sparse

from embryome.atlas.networks.measures import control_measures
from embryome.steps.job import Job
from embryome.store.controls import read_networks
from embryome.tables import write_table


def run(job: Job) -> None:
    options, part = job.settings["controls"], int(job.wildcards.get("part", 0))
    measures = control_measures(
        read_networks(job.input["networks"], part=part, parts=options["jobs"]),
        sparse.load_npz(path) if (path := job.input.get("known")) else None,
        starts=options["starts"],
        min_tail=job.settings["topology"]["min_tail"],
        seed=job.settings["seed"],
    )
    write_table(measures, job.output["measures"])
