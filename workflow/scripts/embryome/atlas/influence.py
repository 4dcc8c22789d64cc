"""The genes that mostly send attention, and those that mostly receive it."""

import numpy as np
import pandas as pd


def assign_roles(genes: pd.DataFrame, *, share: float) -> pd.DataFrame:
    """Adds each gene's `influence`, the weight `sent` less that `received`, and its `role`.

    Up to `share` of the genes at each end get a role. Genes that tie across the cut get none, so
    that their order in the table decides nothing.
    """
    influence = genes["sent"] - genes["received"]
    limit = share * len(genes)
    sends = (influence > 0) & (influence.rank(ascending=False, method="max") <= limit)
    receives = (influence < 0) & (influence.rank(method="max") <= limit)
    role = np.select([sends, receives], ["sender", "receiver"], "neither")
    return genes.assign(influence=influence, role=role)
