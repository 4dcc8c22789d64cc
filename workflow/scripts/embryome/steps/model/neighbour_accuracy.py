"""Nearest-neighbour accuracy for each label, from the model, its untrained start and PCA."""

import numpy as np

from embryome.model.neighbours import neighbour_accuracy
from embryome.steps.job import Job
from embryome.store.counts import read_cells
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    stored = {name: np.load(job.input[name]) for name in ("trained", "untrained")}
    accuracy = neighbour_accuracy(
        {name: arrays["embeddings"] for name, arrays in stored.items()},
        lambda chosen: read_cells(job.input["counts"], chosen),
        read_table(job.input["cells"]),
        stored["trained"]["kept"],
        **job.settings["controls"],
        seed=job.settings["seed"],
    )
    write_table(accuracy, job.output["accuracy"])
