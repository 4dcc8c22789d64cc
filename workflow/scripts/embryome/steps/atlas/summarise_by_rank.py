"""Tables of the targeted perturbations' excess over their rank-matched controls."""

import numpy as np

from embryome.atlas.perturbation.sensitivity import by_cell, by_embryo, by_stage
from embryome.steps.atlas.summarise_perturbations import read_trials
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    trials = read_trials(job).assign(control_impact=np.load(job.input["by_rank"]))
    embryos = by_embryo(by_cell(trials.dropna(subset="control_impact")))
    for name, table in {"embryos": embryos, "summary": by_stage(embryos, rng=job.rng())}.items():
        write_table(table.drop(columns="control_degree"), job.output[name])
