"""Compares the sparse model with the one inferred from data that it generated."""

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.sparse import SparseModel
from embryome.maxent.modes import Modes, collective_modes, random_directions
from embryome.maxent.terms import candidate_terms, name_terms
from embryome.streams import stream

ROTATIONS = 1000


def agreement(directions: Floats, again: Modes) -> Floats:
    """For each direction: its best cosine with as many leading modes, and its share of variance."""
    cosines = np.abs(directions @ again.vectors.T)
    return np.array([cosines[:, : len(directions)].max(axis=1), np.square(cosines) @ again.shares])


def self_consistency(
    true: SparseModel,
    found: SparseModel,
    named: NamedLayout,
    *,
    stage: int,
    count: int,
    seed: int,
    caveat: str,
) -> dict[str, pd.DataFrame]:
    """The `ranks` of the true terms in the second search, and the leading modes' `overlaps`."""
    rng = stream(seed, "lineage.self_consistency", stage=stage)
    terms, rows = candidate_terms(named.layout), []
    for rank, members in enumerate(true.members, 1):
        name = name_terms([terms[term] for term in members], named.cell_names, named.layout.types)
        new_rank = found.term_ranks[members].min()
        rows.append(
            (rank, name, new_rank, new_rank <= found.groups_kept, new_rank <= len(found.members))
        )
    ranks = pd.DataFrame(
        rows, columns=["rank", "term", "rank_again", "kept_again", "in_model_again"]
    )

    modes, again = (collective_modes(fit.model, fit.parameters) for fit in (true, found))
    leading = modes.vectors[:count]
    overlap, share = agreement(leading, again)
    rotated = np.array(
        [
            agreement(random_directions(leading.shape[1], len(leading), rng=rng), again)
            for _ in range(ROTATIONS)
        ]
    )
    mean, high = rotated.mean(axis=0), np.quantile(rotated, 0.95, axis=0)
    overlaps = {
        "mode": np.arange(1, len(leading) + 1),
        "tied": modes.tied[: len(leading)],
        "overlap": overlap,
        "overlap_rotated": mean[0],
        "overlap_rotated_high": high[0],
        "share": share,
        "share_rotated": mean[1],
        "share_rotated_high": high[1],
    }
    return {
        "ranks": ranks.assign(caveat=caveat),
        "overlaps": pd.DataFrame(overlaps).assign(caveat=caveat),
    }
