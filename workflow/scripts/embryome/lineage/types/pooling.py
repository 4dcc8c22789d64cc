"""Takes back a provisional split where it alone would keep the types off the embryo."""

from collections.abc import Collection

import pandas as pd

from embryome.lineage.geometry import natural_order


def provisional_pools(tree: pd.DataFrame, open_types: Collection[str]) -> dict[str, str]:
    """Each type's pool, for the last splits that are provisional and that left a type open.

    The first split always stays, since a single type could be placed with no marker at all.
    """
    pools: dict[str, str] = {}
    splits = tree[tree.parent.notna() & tree.provisional].node
    for _, children in tree[tree.parent.isin(splits)].groupby("parent"):
        if children.cell_type.notna().all() and children.cell_type.isin(open_types).any():
            types = sorted(children.cell_type, key=natural_order)
            pools |= dict.fromkeys(types, "+".join(types))
    return pools


def pools_of(names: pd.DataFrame) -> dict[str, str]:
    """From the table of names."""
    pooled = names[names.pooled_as.fillna("") != ""]
    return dict(zip(pooled.cell_type, pooled.pooled_as, strict=True))
