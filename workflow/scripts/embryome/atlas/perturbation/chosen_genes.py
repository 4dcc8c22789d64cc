"""Finds the genes that a user wants masked, which needs no model."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.errors import InputError
from embryome.inputs.messages import suggest
from embryome.model.tokens import PAD, Tokens, Vocabulary, occurrences


def tokens_to_mask(genes: Sequence[str], vocabulary: Vocabulary) -> Ints:
    if not genes:
        raise InputError("There is no gene to mask. Name at least one (`mask.genes` in a config).")
    listed = vocabulary.tokens_of(genes)
    for gene, token in zip(genes, listed, strict=True):
        if token == PAD:
            raise InputError(
                f"{gene!r} cannot be masked, because it is not in the model's vocabulary: it was "
                "not in the counts that trained the model, or quality control removed it. "
                f"{suggest(gene, vocabulary.genes)}"
            )
    return listed


def cells_with_genes(
    tokens: Tokens, stage_of: pd.Series, *, stages: Iterable[str], genes: Sequence[str]
) -> pd.DataFrame:
    """In how many of each stage's cells each gene has a token."""
    listed, rows = tokens_to_mask(genes, tokens.vocabulary), []
    for stage in stages:
        cells = np.flatnonzero(tokens.kept & (stage_of == stage))
        counts = occurrences(tokens.ids, cells, vocabulary_size=tokens.vocabulary.size)[listed]
        rows += [(stage, gene, count) for gene, count in zip(genes, counts, strict=True)]
    return pd.DataFrame(rows, columns=["stage", "gene", "n_cells"])
