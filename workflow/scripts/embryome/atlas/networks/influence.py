"""The genes that mostly send attention, and those that mostly receive it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from embryome.atlas.gene_sets import Libraries, match_sets, of_testable_size, over_representation

TOO_RARE = "too rare"


def assign_roles(genes: pd.DataFrame, *, share: float, min_cells: int) -> pd.DataFrame:
    """Adds each gene's `influence`, the weight `sent` less that `received`, and its `role`.

    A gene's edges are means over the `cells` that hold it, so the rarest genes would lead by
    chance, and are set aside. Up to `share` of the others at each end get a role. Genes that tie
    across the cut get none, so that their order in the table decides nothing.
    """
    influence = genes["sent"] - genes["received"]
    is_rare = genes["cells"] < min_cells
    judged = influence.mask(is_rare)
    limit = share * judged.count()
    sends = (judged > 0) & (judged.rank(ascending=False, method="max") <= limit)
    receives = (judged < 0) & (judged.rank(method="max") <= limit)
    role = np.select([is_rare, sends, receives], [TOO_RARE, "sender", "receiver"], "neither")
    return genes.assign(influence=influence, role=role)


def influence(genes: pd.DataFrame, *, share: float, min_cells: int) -> pd.DataFrame:
    """Roles within each stage, from the table of every stage's network genes."""
    weights = genes.filter(regex="^(stage|gene|cells|sent.*|received.*)$")
    return pd.concat(
        assign_roles(network, share=share, min_cells=min_cells)
        for _, network in weights.groupby("stage", sort=False)
    )


def influence_terms(
    roles: pd.DataFrame,
    libraries: Libraries,
    *,
    among: Sequence[str],
    min_size: int,
    max_size: int,
) -> pd.DataFrame:
    """The terms enriched in each stage's senders and receivers. `among` is every counted gene."""
    tables = []
    for name, library in libraries.items():
        for stage, all_genes in roles.groupby("stage", sort=False):
            network = all_genes[all_genes["role"] != TOO_RARE]
            genes = network["gene"].tolist()
            sets = match_sets(library, genes, among=among)
            sets = of_testable_size(sets, n_genes=len(genes), min_size=min_size, max_size=max_size)
            for role in ("sender", "receiver"):
                table = over_representation((network["role"] == role).to_numpy(), sets, genes=genes)
                keys = {"library": name, "stage": stage, "role": role}
                tables.append(table.assign(**keys)[[*keys, *table]])
    return pd.concat([table for table in tables if len(table)] or tables)
