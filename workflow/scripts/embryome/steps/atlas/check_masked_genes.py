"""Finds the user's genes among the tokens, without waiting for the model."""

import numpy as np

from embryome.errors import InputError
from embryome.inputs.messages import suggest
from embryome.model.tokens import PAD, occurrences
from embryome.steps.job import Job
from embryome.store.plain_tables import read_columns, write_rows
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    tokens, genes = read_tokens(job.input["tokens"]), job.settings["mask"]["genes"]
    if not genes:
        raise InputError("mask.genes is empty. List the genes to mask in the dataset's config.")
    listed = tokens.vocabulary.tokens_of(genes)
    for gene, token in zip(genes, listed, strict=True):
        if token == PAD:
            raise InputError(
                f"mask.genes: {gene!r} is not in the model's vocabulary: it is not in the counts, "
                f"or quality control removed it. {suggest(gene, tokens.vocabulary.genes)}"
            )
    stages, rows = read_columns(job.input["cells"])["stage"], []
    for stage in job.settings["stages"]:
        cells = np.flatnonzero(tokens.kept & (stages == stage))
        counts = occurrences(tokens.ids, cells, vocabulary_size=tokens.vocabulary.size)[listed]
        rows += [(stage, gene, count) for gene, count in zip(genes, counts, strict=True)]
    write_rows(job.output["genes"], ["stage", "gene", "n_cells"], rows)
