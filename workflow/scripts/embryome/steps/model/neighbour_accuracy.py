"""Nearest-neighbour accuracy for each label, from the model, its untrained start and PCA."""

import numpy as np

from embryome.arrays import Bools
from embryome.model.neighbours import neighbour_accuracy
from embryome.model.tokenizer import sample_of
from embryome.model.tokens import MOST_CELLS_WITH_COUNTS, Tokens
from embryome.steps.job import Job
from embryome.store.counts import read_cells
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def learned_cells(tokens: Tokens) -> Bools:
    """The paper's task has no limit on its cells, but PCA must hold their counts in memory."""
    return sample_of(np.isin(np.arange(len(tokens.ids)), tokens.learnable), MOST_CELLS_WITH_COUNTS)


def run(job: Job) -> None:
    stored = {name: np.load(job.input[name]) for name in ("trained", "untrained")}
    accuracy = neighbour_accuracy(
        {name: arrays["embeddings"] for name, arrays in stored.items()},
        lambda chosen: read_cells(job.input["counts"], chosen),
        read_table(job.input["cells"]),
        learned_cells(read_tokens(job.input["tokens"], counts=True)),
        **job.settings["controls"],
        seed=job.settings["seed"],
    )
    write_table(accuracy, job.output["accuracy"])
