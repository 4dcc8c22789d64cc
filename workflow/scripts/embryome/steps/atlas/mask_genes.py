"""The genes whose embeddings shift most, in one stage, when the user's genes are masked."""

import numpy as np

from embryome.atlas.perturbation.impact import gene_shifts
from embryome.atlas.perturbation.matching import matched_positions, spread_over_embryos
from embryome.atlas.perturbation.trials import membership
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.plain_tables import read_columns, write_rows
from embryome.store.tokens import read_tokens

COLUMNS = ["stage", "gene", "n_cells", "shift", "control_shift", "excess"]


def run(job: Job) -> None:
    settings, stage, rng = job.settings["mask"], job.wildcards["stage"], job.rng()
    tokens, sheet = read_tokens(job.input["tokens"]), read_columns(job.input["cells"])
    ids, vocabulary = tokens.ids, tokens.vocabulary
    is_hit = membership(vocabulary.tokens_of(settings["genes"]), vocabulary_size=vocabulary.size)[
        ids
    ]
    hits = is_hit.sum(axis=1)
    has_control = 2 * hits <= tokens.lengths
    usable = np.flatnonzero(tokens.kept & (sheet["stage"] == stage) & (hits > 0) & has_control)
    cells = spread_over_embryos(usable, sheet["embryo"], rng=rng)[: settings["cells"]]

    # Masking anything moves its neighbours in rank, so the control masks the nearest other genes.
    masks = [np.flatnonzero(is_hit[cell]) for cell in cells]
    ranks = np.arange(ids.shape[1])
    controls = [
        matched_positions(mask, np.delete(ranks[: tokens.lengths[cell]], mask), ranks, rng=rng)
        for cell, mask in zip(cells, masks, strict=True)
    ]
    encoder = load_encoder(job.input["model"], device=job.settings["device"])
    shift, counts = gene_shifts(encoder, ids, cells, masks)
    control_shift, _ = gene_shifts(encoder, ids, cells, controls)

    seen = np.flatnonzero(counts >= settings["min_cells"])
    seen = seen[np.argsort(-shift[seen], kind="stable")]
    if not len(seen):
        job.tell(
            f"Stage {stage}: only {len(cells)} cell(s) have a token for any of `mask.genes`, so "
            f"no gene is seen in {settings['min_cells']} of them, and the table is empty."
        )
    values = (column[seen] for column in (counts, shift, control_shift, shift - control_shift))
    rows = zip([stage] * len(seen), vocabulary.names(seen), *values, strict=True)
    write_rows(job.output["shifts"], COLUMNS, rows)
