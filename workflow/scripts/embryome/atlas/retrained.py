"""What the claims need from a model of another seed, to show how much they owe to training."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from embryome.atlas.gene_sets import Libraries
from embryome.atlas.perturbation.impact import with_impacts
from embryome.atlas.perturbation.sensitivity import against_ranks, by_cell, by_embryo
from embryome.atlas.similarity.gene_cosines import gene_cosines
from embryome.atlas.similarity.gene_similarity import filters_for
from embryome.atlas.similarity.trend_controls import EQUAL, AtDepth, similarity_controls
from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens


def at_depth(
    encoder: Encoder, tokens: Tokens, cells: pd.DataFrame, options: Mapping[str, Any]
) -> AtDepth:
    """`options` are the settings under `similarity`."""
    has_limit = math.isfinite(filters_for(options, tokens.vocabulary)["max_pooled_sd"])
    memory = options["memory_gb"]
    cosines = gene_cosines(encoder, tokens, cells, memory_gb=memory, jobs=1, variances=has_limit)
    return AtDepth(cell_embeddings(encoder, tokens.ids, levels=tokens.levels), tokens.kept, cosines)


def trends_again(
    encoder: Encoder,
    thinned: Tokens,
    cells: pd.DataFrame,
    libraries: Libraries,
    *,
    counted: Sequence[str],
    settings: Mapping[str, Any],
) -> pd.DataFrame:
    return similarity_controls(
        {EQUAL: at_depth(encoder, thinned, cells, settings["similarity"])},
        cells,
        libraries,
        counted=counted,
        count_similarity=None,
        filters=filters_for(settings["similarity"], thinned.vocabulary),
        settings=settings,
    ).trends


def perturbations_again(
    encoder: Encoder, tokens: Tokens, trials: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """Each embryo's means in the same planned trials, against both controls."""
    measured = with_impacts(encoder, tokens, trials)
    against = {"perturbation": measured, "by_rank": against_ranks(measured)}
    return {name: by_embryo(by_cell(each)) for name, each in against.items()}
