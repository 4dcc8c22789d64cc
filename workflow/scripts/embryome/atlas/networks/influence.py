"""The genes that others draw on most, and those that mostly draw on others."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from embryome.atlas.gene_sets import Libraries, match_sets, of_testable_size, over_representation

INFLUENCER, INFLUENCED, TOO_RARE = "influencer", "influenced", "too rare"
FEWEST_PEERS, MOST_GROUPS = 20, 50
TERM_COLUMNS = [
    "library",
    "stage",
    "role",
    "term",
    "size",
    "overlap",
    "expected",
    "p",
    "fdr",
    "genes",
]


def place_among_peers(values: pd.Series, cells: pd.Series) -> pd.Series:
    """Each value's rank among genes in about as many `cells`, from -1 to 1 with a mean of 0."""
    n_groups = np.clip(len(values) // FEWEST_PEERS, 1, MOST_GROUPS)
    peers = values.groupby((cells.rank() - 1) * n_groups // max(1, len(values)))
    return (2 * peers.rank() - 1) / peers.transform("size") - 1


def leading(places: pd.Series, values: pd.Series, share: float) -> pd.Series:
    """The top `share` by place, and then by value. Genes that tie across the cut are left out."""
    order = places.rank(method="dense") + values.rank(pct=True) / 2
    return (places > 0) & (order.rank(ascending=False, method="max") <= share * len(order))


def assign_roles(genes: pd.DataFrame, *, share: float, min_cells: int) -> pd.DataFrame:
    """Turns the edge weight that each gene `sent` and `received` into `influence` and a `role`.

    An edge runs from a query to the gene that it draws on, so influence runs against the edges.
    The weights depend on how many `cells` hold a gene, so it is judged among genes of like
    prevalence, and the rarest, which would lead by chance, not at all.
    """
    genes = genes.reset_index(drop=True)
    genes = genes.rename(columns={"received": "on_others", "sent": "from_others"})
    genes["net"] = genes["on_others"] - genes["from_others"]
    judged = genes[genes["cells"] >= min_cells]
    net = judged["net"]
    places = place_among_peers(net, judged["cells"])
    ends = [
        leading(places, net, share) & (judged["on_others"] > 0),
        leading(-places, -net, share) & (judged["from_others"] > 0),
    ]
    roles = pd.Series(np.select(ends, [INFLUENCER, INFLUENCED], "neither"), judged.index)
    return genes.assign(influence=places, role=roles.reindex(genes.index, fill_value=TOO_RARE))


def influence(genes: pd.DataFrame, *, share: float, min_cells: int) -> pd.DataFrame:
    """Roles within each stage, from the table of every stage's network genes."""
    weights = genes[["stage", "gene", "cells", "received", "sent"]]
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
    """The terms enriched in each stage's two roles. `among` is every counted gene."""
    tables = []
    for name, library in libraries.items():
        for stage, all_genes in roles.groupby("stage", sort=False):
            network = all_genes[all_genes["role"] != TOO_RARE]
            genes = network["gene"].tolist()
            sets = match_sets(library, genes, among=among)
            sets = of_testable_size(sets, n_genes=len(genes), min_size=min_size, max_size=max_size)
            for role in (INFLUENCER, INFLUENCED):
                table = over_representation((network["role"] == role).to_numpy(), sets, genes=genes)
                keys = {"library": name, "stage": stage, "role": role}
                tables.append(table.assign(**keys)[[*keys, *table]])
    none = pd.DataFrame(columns=TERM_COLUMNS)
    return pd.concat([table for table in tables if len(table)] or [none])
