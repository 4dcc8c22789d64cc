"""The genes that mostly send attention, and those that mostly receive it."""

import numpy as np
import pandas as pd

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
