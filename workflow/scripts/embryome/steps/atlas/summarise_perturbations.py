"""Tables of the perturbations' impact by cell, embryo and stage."""

import pandas as pd

from embryome.atlas.perturbation.sensitivity import sensitivity, sensitivity_by_rank
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    trials = pd.read_parquet(job.input["impacts"])
    own = sensitivity(trials, seed=job.settings["seed"])
    by_rank = sensitivity_by_rank(trials, seed=job.settings["seed"])
    write_table(own.stages, job.output["summary"])
    write_table(own.embryos, job.output["embryos"])
    write_table(own.cells, job.output["cells"])
    write_table(by_rank.stages, job.output["by_rank"])
    write_table(by_rank.embryos, job.output["by_rank_embryos"])
