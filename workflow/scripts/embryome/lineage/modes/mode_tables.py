"""Describes the sparse model: its graph, and its leading modes in cells, genes and body axes."""

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.sparse import SparseModel
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.modes import Modes, collective_modes, feature_loadings, profile_overlap
from embryome.maxent.terms import adjacency, candidate_terms

AXES = {"left-right": "x", "animal-vegetal": "z", "anterior-posterior": "y"}


def edge_table(fitted: SparseModel, named: NamedLayout) -> pd.DataFrame:
    """The pairs of cells that each term joins. A pair is `certain` unless the term has twins."""
    terms, cells = candidate_terms(named.layout), named.whole_embryo()
    ends, rows = cells[["blastomere", "side"]].to_numpy(), []
    for rank, members in enumerate(fitted.members, 1):
        places = dict.fromkeys((terms[term].family, terms[term].cells) for term in members)
        for family, own in places:
            joined = adjacency(named.layout, family, own)
            whole = joined[0] if len(joined) == 1 else np.block([[*joined], [*joined[::-1]]])
            for a, b in np.argwhere(np.triu(whole + whole.T)):
                rows.append((rank, family, *ends[a], *ends[b], len(places) == 1))
    columns = ["rank", "family", "cell_a", "side_a", "cell_b", "side_b", "certain"]
    return pd.DataFrame(rows, columns=columns)


def share_table(modes: Modes, model: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model": model,
            "mode": np.arange(1, len(modes.variances) + 1),
            "variance": modes.variances,
            "share": modes.shares,
            "sides_opposed": modes.opposed,
            "tied": modes.tied,
        }
    )


def profiles(cells: pd.DataFrame, positions: pd.DataFrame, *, sides: int) -> dict[str, Floats]:
    """What a mode is compared with: all cells alike, and a gradient along each known axis."""
    known: dict[str, Floats] = {"uniform": np.ones(len(cells))}
    if len(positions):
        placed = cells.merge(positions, on=["blastomere", "side"], how="left")
        for axis, column in AXES.items():
            along = placed[column].to_numpy(float)
            if np.ptp(along) > 0 and (sides == 2 or column != "x"):
                known[axis] = along - along.mean()
    return known


def describe_modes(
    fitted: SparseModel,
    named: NamedLayout,
    zygotic: NamedExpression,
    positions: pd.DataFrame,
    *,
    count: int,
    sides: int,
    caveat: str,
) -> dict[str, pd.DataFrame]:
    """The `edges`, all modes' `shares`, and the first ones' `patterns`, `genes` and `overlaps`."""
    cells, modes = named.whole_embryo(), collective_modes(fitted.model, fitted.parameters)
    shares = [
        share_table(modes, "sparse"),
        share_table(collective_modes(fitted.model, fitted.without_interactions), "no interactions"),
    ]
    axes = profiles(cells, positions, sides=sides)
    patterns, genes, overlaps = [], [], []
    for mode, pattern in enumerate(modes.patterns[:count], 1):
        patterns += [cells.assign(mode=mode, pc=pc, value=x) for pc, x in enumerate(pattern.T, 1)]
        share, loading = feature_loadings(pattern, zygotic.expression.components)
        table = {"mode": mode, "gene": zygotic.genes, "share": share, "loading": loading}
        genes.append(pd.DataFrame(table).sort_values("share", ascending=False, kind="stable"))
        overlaps += [(mode, axis, profile_overlap(pattern, along)) for axis, along in axes.items()]
    return {
        "edges": edge_table(fitted, named),
        "shares": pd.concat(shares, ignore_index=True).assign(caveat=caveat),
        "patterns": pd.concat(patterns, ignore_index=True),
        "genes": pd.concat(genes, ignore_index=True),
        "overlaps": pd.DataFrame(overlaps, columns=["mode", "axis", "overlap"]),
    }
