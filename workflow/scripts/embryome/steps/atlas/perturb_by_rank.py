"""For each targeted perturbation, masks as many other genes at the nearest ranks instead."""

import numpy as np
import pyarrow.parquet as pq

from embryome.atlas.perturbation.impact import impacts
from embryome.atlas.perturbation.matching import matched_positions
from embryome.atlas.stages import cells_and_panel
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.plain_tables import read_columns
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    tokens, rng = read_tokens(job.input["tokens"]), job.rng()
    _, panel = cells_and_panel(tokens, read_columns(job.input["cells"])["stage"], job.settings)
    in_panel, ranks = (
        np.isin(np.arange(tokens.vocabulary.size), panel),
        np.arange(tokens.ids.shape[1]),
    )
    trials = pq.ParquetFile(job.input["trials"]).read(["row", "masked", "control"]).to_pylist()
    targeted = [index for index, trial in enumerate(trials) if trial["control"]]
    cells = np.array([trials[index]["row"] for index in targeted], dtype=np.int64)
    masks = []
    for index, cell in zip(targeted, cells, strict=True):
        masked = np.array(trials[index]["masked"])
        others = np.setdiff1d(np.flatnonzero(in_panel[tokens.ids[cell]]), masked)
        masks.append(matched_positions(masked, others, ranks, rng=rng))
    measured = np.full(len(trials), np.nan)
    measured[targeted] = impacts(
        load_encoder(job.input["model"], device=job.settings["device"]), tokens.ids, cells, masks
    )
    np.save(job.output["impacts"], measured)
