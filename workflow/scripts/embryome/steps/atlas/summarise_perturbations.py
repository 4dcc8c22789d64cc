"""Tables of the perturbations' impact by cell, embryo and stage."""

import numpy as np
import pandas as pd

from embryome.atlas.perturbation.sensitivity import by_cell, by_embryo, by_stage
from embryome.steps.job import Job
from embryome.tables import write_table


def read_trials(job: Job) -> pd.DataFrame:
    trials = pd.read_parquet(job.input["trials"])  # stage by stage, as the impacts are
    impacts = np.concatenate([np.load(path) for path in job.input.all("impacts")])
    trials["impact"], trials["control_impact"] = impacts.T
    trials["n_masked"] = [len(positions) for positions in trials["masked"]]
    return trials


def run(job: Job) -> None:
    cells = by_cell(read_trials(job))
    embryos = by_embryo(cells)
    write_table(cells, job.output["cells"])
    write_table(embryos, job.output["embryos"])
    write_table(by_stage(embryos, rng=job.rng()), job.output["summary"])
