"""Repeats the sparse search on data simulated from its own result."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.sparse import SparseModel, sparse_search
from embryome.maxent.model import join_halves
from embryome.maxent.resampling import NoisyCells, centred_draws, resimulate
from embryome.maxent.terms import candidate_terms, name_terms
from embryome.streams import stream


def search_again(
    true: SparseModel,
    named: NamedLayout,
    expression: NoisyCells,
    *,
    stage: int,
    sparse: Mapping[str, Any],
    seed: int,
    caveat: str,
) -> dict[str, pd.DataFrame]:
    """The second search's `ranking`, and the `ranks` in it of the terms that made its data."""
    rng, layout = stream(seed, "lineage.resimulate", stage=stage), named.layout
    covariance = join_halves(true.model.inverses(true.parameters))
    simulated = resimulate(expression, covariance, np.tile(layout.types, layout.copies), rng=rng)
    draws = centred_draws(simulated, sparse["draws_again"], rng=rng)
    found, tables = sparse_search(named, draws, sparse=sparse, caveat=caveat)

    terms, rows = candidate_terms(layout), []
    for rank, members in enumerate(true.members, 1):
        name = name_terms([terms[term] for term in members], named.cell_names, layout.types)
        new_rank = found.term_ranks[members].min()
        rows.append(
            (rank, name, new_rank, new_rank <= found.groups_kept, new_rank <= len(found.members))
        )
    columns = ["rank", "term", "rank_again", "kept_again", "in_model_again"]
    ranks = pd.DataFrame(rows, columns=columns).assign(caveat=caveat)
    return {"ranking": tables["ranking"], "ranks": ranks}
