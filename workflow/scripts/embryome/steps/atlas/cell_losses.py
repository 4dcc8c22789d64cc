"""The losses of each held-out cell, and of as many cells that the model was trained on."""

import numpy as np

from embryome.model.masking import Split, at_mask_tokens, mask_tokens
from embryome.model.quality import question_losses
from embryome.model.split import configured_split
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.plain_tables import read_columns, write_rows
from embryome.store.tokens import read_tokens


def run(job: Job) -> None:
    encoder, tokens, rng = (
        load_encoder(job.input["model"], device=job.settings["device"]),
        read_tokens(job.input["tokens"]),
        job.rng(),
    )
    sheet, share = read_columns(job.input["cells"]), job.settings["training"]["mask_share"]
    held_out = configured_split(tokens, np.flatnonzero(tokens.kept), job.settings)
    seen = np.sort(rng.permutation(held_out.training)[: len(held_out.held_out)])
    size = tokens.vocabulary.size
    questions = mask_tokens(tokens.ids[seen], share=share, vocabulary_size=size, rng=rng)
    trained_on = Split(held_out.training, seen, at_mask_tokens(questions))

    rows = []
    for name, split in {"held out": held_out, "training": trained_on}.items():
        slots, losses = question_losses(encoder, tokens, split, rng=rng)
        scored, cell_of_slot, counts = np.unique(slots, return_inverse=True, return_counts=True)
        means = [np.bincount(cell_of_slot, values) / counts for values in losses.values()]
        names = (sheet[column][split.held_out[scored]] for column in ("cell", "embryo"))
        rows += [(name, *row) for row in zip(*names, counts, *means, strict=True)]
    write_rows(job.output["losses"], ["set", "cell", "embryo", "tokens", *losses], rows)
