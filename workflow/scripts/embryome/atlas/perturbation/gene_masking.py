"""Masks a user's genes, and compares how far each other gene moves with a control."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.perturbation.chosen_genes import tokens_to_mask
from embryome.atlas.perturbation.impact import position_shifts, token_means
from embryome.atlas.perturbation.matching import nearest_in_rank, spread_over_embryos
from embryome.model.encoder import Encoder
from embryome.model.tokens import FIRST_GENE, PAD, Tokens
from embryome.streams import stream

log = logging.getLogger(__name__)

SHIFT_COLUMNS = ["stage", "gene", "n_cells", "shift", "control_shift", "excess"]


def compare_shifts(ids: Ints, moved: Floats, control: Floats, genes: Sequence[str]) -> pd.DataFrame:
    """A row for each gene of the vocabulary, from two sets of shifts in the same cells.

    `paired_*` describe the difference within cells, where the gene is unmasked in both.
    """
    size = FIRST_GENE + len(genes)
    shift, n_cells = token_means(ids, moved, vocabulary_size=size)
    control_shift, _ = token_means(ids, control, vocabulary_size=size)
    differences = moved - control
    mean, pairs = token_means(ids, differences, vocabulary_size=size)
    variance, _ = token_means(ids, np.square(differences - mean[ids]), vocabulary_size=size)
    columns = {
        "n_cells": n_cells,
        "shift": shift,
        "control_shift": control_shift,
        "excess": shift - control_shift,
        "paired_cells": pairs,
        "paired_excess": mean,
        "paired_error": np.sqrt(variance / np.where(pairs > 1, pairs - 1, np.nan)),
    }
    return pd.DataFrame({"gene": genes} | {name: v[FIRST_GENE:] for name, v in columns.items()})


def mask_genes(
    encoder: Encoder,
    tokens: Tokens,
    cell_table: pd.DataFrame,
    *,
    stage: str,
    genes: Sequence[str],
    cells: int,
    min_cells: int,
    seed: int,
) -> pd.DataFrame:
    """Each gene's shift in one stage, largest first. `cell_table` has `stage` and `embryo`."""
    ids, rng = tokens.ids, stream(seed, "atlas.mask_genes", stage=stage)
    is_hit = np.isin(ids, tokens_to_mask(genes, tokens.vocabulary))
    hits = is_hit.sum(axis=1)
    has_control = 2 * hits <= tokens.lengths
    usable = np.flatnonzero(tokens.kept & (cell_table["stage"] == stage) & (hits > 0) & has_control)
    rows = spread_over_embryos(usable, pd.factorize(cell_table["embryo"])[0], rng=rng)[:cells]

    masks = [np.flatnonzero(is_hit[row]) for row in rows]
    controls = [
        nearest_in_rank(mask, ids[row] != PAD, rng=rng)
        for row, mask in zip(rows, masks, strict=True)
    ]
    moved, control = (
        position_shifts(encoder, ids, rows, side, levels=tokens.levels)
        for side in (masks, controls)
    )
    table = compare_shifts(ids[rows], moved, control, tokens.vocabulary.genes).assign(stage=stage)
    table = table[table["n_cells"] >= min_cells]
    if table.empty:
        log.warning(
            f"{f'Stage {stage}: only' if stage else 'Only'} {len(rows)} cell(s) have a token for "
            f"{' or '.join(genes)}, so no other gene is seen in {min_cells} of them "
            "(`mask.min_cells`), and the table is empty."
        )
    return table.sort_values("shift", ascending=False, kind="stable", ignore_index=True)
