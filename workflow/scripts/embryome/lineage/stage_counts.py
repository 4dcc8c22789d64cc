"""One stage's part of a dataset's counts."""

import anndata

from embryome.errors import InputError


def stage_counts(counts: anndata.AnnData, stage: int) -> anndata.AnnData:
    """One stage's cells, as dense counts of every gene."""
    is_here = (counts.obs["stage"] == stage).to_numpy()
    if not is_here.any():
        stages = ", ".join(map(str, sorted(set(counts.obs["stage"]))))
        raise InputError(f"no cell is at stage {stage}. The stages are {stages}.")
    return anndata.AnnData(counts.X[is_here].toarray(), obs=counts.obs[is_here], var=counts.var)
