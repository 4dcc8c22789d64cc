"""Simulated embryos of all stages as a user's dataset, with the truth beside it."""

from collections.abc import Mapping
from typing import Any

import anndata as ad
import numpy as np
import pandas as pd

from embryome.lineage.geometry import geometries
from embryome.simulate.embryos import Design, simulate_embryos
from embryome.streams import stream


def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table for table in tables if len(table)] or tables)


def simulate_lineage(
    contacts: pd.DataFrame, *, simulate: Mapping[str, Any], sides: int, seed: int
) -> tuple[ad.AnnData, dict[str, pd.DataFrame]]:
    """The counts, and the tables cells, markers, true_cells, true_genes and true_terms."""
    embryos = {int(stage): count for stage, count in simulate["embryos"].items()}
    design = Design(**{**simulate, "embryos": embryos}, sides=sides)
    rng = stream(seed, "lineage.simulate_embryos")
    genome, by_stage = simulate_embryos(design, geometries(contacts, sides=2), rng=rng)
    stages = by_stage.values()

    cells = pd.concat([stage.cells for stage in stages])
    counts = ad.AnnData(
        np.concatenate([stage.counts for stage in stages]),
        obs=pd.DataFrame(index=pd.Index(cells.cell.tolist(), dtype=object)),
        var=pd.DataFrame(index=pd.Index(genome.names, dtype=object)),
        uns={"simulated": True},
    )
    genes = pd.DataFrame({"gene": genome.names, "zygotic": genome.is_maternal == 0})
    for number, stage in by_stage.items():
        for pc, loadings in enumerate(stage.loadings if stage.loadings.any() else [], start=1):
            genes[f"stage{number}_PC{pc}"] = loadings
    return counts, {
        "cells": cells[["cell", "embryo", "stage", "mother"]],
        "markers": stacked([stage.markers for stage in stages]),
        "true_cells": cells,
        "true_genes": genes,
        "true_terms": stacked([stage.terms for stage in stages]),
    }
