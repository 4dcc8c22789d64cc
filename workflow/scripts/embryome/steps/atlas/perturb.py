"""Runs one stage's perturbations and their controls."""

import numpy as np
import pyarrow.parquet as pq

from embryome.atlas.perturbation.impact import impacts
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    table = pq.ParquetFile(job.input["trials"]).read(["stage", "row", "masked", "control"])
    trials = [trial for trial in table.to_pylist() if trial["stage"] == job.wildcards["stage"]]
    runs = [(trial["row"], trial[side]) for trial in trials for side in ("masked", "control")]
    has_mask = np.array([bool(mask) for _, mask in runs], dtype=bool)
    cells = np.array([cell for cell, _ in runs], dtype=np.int64)[has_mask]
    masks = [np.array(mask) for _, mask in runs if mask]
    measured = np.full(len(runs), np.nan)
    measured[has_mask] = impacts(
        load_encoder(job.input["model"], device=job.settings["device"]),
        read_tokens(job.input["tokens"]).ids,
        cells,
        masks,
    )
    np.save(job.output["impacts"], measured.reshape(-1, 2))
