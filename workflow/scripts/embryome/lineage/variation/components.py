"""Removes the known variation from each class of genes, and finds the components of the rest."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.monte_carlo import MOST_BATCHES, is_settled
from embryome.lineage.types.typed_cells import TypedCells
from embryome.lineage.variation.known_sources import REMOVALS
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent import residuals
from embryome.maxent.components import (
    NULL_QUANTILE,
    Null,
    most_components,
    permuted_spectra,
    principal_components,
    singular_values,
    summarise_null,
)
from embryome.maxent.covariances import Cells
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import Remove
from embryome.streams import stream

FEWEST_EMBRYOS = 3
SPECTRUM_LENGTH = 40
GENE_COLUMNS = {"zygotic": "analysed", "maternal": "maternal"}


def in_turn(gene_class: str, values: Floats, cells: Cells, mothers: pd.Series) -> dict[str, Floats]:
    """What is left as each known source of variation is taken out."""
    left = {"mean": values - values.mean(axis=0)}
    if gene_class == "zygotic":
        left["cell type"] = residuals.subtract_means(values, cells.types)
    elif mothers.notna().all():
        left["mother"] = residuals.subtract_means(values, pd.factorize(mothers)[0])
    last = "staging time" if gene_class == "zygotic" else "embryo"
    return left | {last: REMOVALS[gene_class][0](values, cells).residuals}


def obstacle(gene_class: str, values: Floats, cells: Cells, remove: Remove) -> str:
    """Why these genes cannot be analysed, or nothing."""
    if cells.n_embryos < FEWEST_EMBRYOS:
        return f"too few embryos ({cells.n_embryos}; it takes {FEWEST_EMBRYOS})"
    if not values.shape[1]:
        return f"no gene is classed as {gene_class}"
    if not cells.observations[cells.n_types :].any():
        return "no embryo has two cells"
    removal = remove(values, cells)
    if np.abs(removal.residuals).max() < 1e-9:
        return "no variation is left once the known sources are removed"
    if most_components(removal.leverage, cells, values.shape[1]) < 1:
        return "a cell type is in too few embryos to measure its variation"
    return ""


def decompose(
    values: Floats,
    cells: Cells,
    remove: Remove,
    settings: Mapping[str, Any],
    rng: np.random.Generator,
) -> tuple[Floats, Null, int]:
    """The PCs, the permutation null, and how many singular values stand above it."""
    removal = remove(values, cells)
    observed, least, spectra = singular_values(removal.residuals), settings["permutations"], []
    for spectrum in islice(permuted_spectra(values, cells, remove, rng=rng), MOST_BATCHES * least):
        spectra.append(spectrum)
        largest = np.array([each[0] for each in spectra])
        leading = observed[: settings["most"]]
        if len(spectra) >= least and all(
            is_settled(x, largest, 1 - NULL_QUANTILE) for x in leading
        ):
            break
    null = summarise_null(spectra)
    above = int((observed > null.threshold * (1 + 1e-9)).sum())
    # With nothing above the null, the first PC still gives the tests something to test.
    wanted = settings["count"] or min(max(above, 1), settings["most"])
    n_pcs = min(wanted, most_components(removal.leverage, cells, values.shape[1]))
    return principal_components(removal.residuals, n_pcs), null, above


def find_components(
    typed: TypedCells,
    classes: pd.DataFrame,
    *,
    pools: Mapping[str, str],
    stage: int,
    components: Mapping[str, Any],
    seed: int,
) -> tuple[dict[str, NamedExpression], dict[str, pd.DataFrame]]:
    """Each class with its PCs, and their `summary`, `spectra`, `loadings` and staging `times`."""
    embryos, embryo_names = pd.factorize(typed.cells.embryo)
    unpooled, typed = Cells(typed.labels, embryos, len(typed.types)), typed.pooled(pools)
    cells = Cells(typed.labels, embryos, len(typed.types))
    streams = stream(seed, "lineage.components", stage=stage).spawn(2)
    found, summary, times = {}, [], np.full(cells.n_embryos, np.nan)
    spectra: list[tuple[str, str, int, float]] = []
    loadings: list[tuple[str, str, int, Any]] = []
    for (gene_class, column), rng in zip(GENE_COLUMNS.items(), streams, strict=True):
        genes = classes.gene[classes[column]].tolist()
        chosen = typed.genes.index.get_indexer(genes)
        mean, error = typed.expression[:, chosen], typed.error[:, chosen]
        pcs: Floats = np.empty((0, len(genes)))
        threshold, above = np.nan, 0
        is_shifted = gene_class == "maternal" and components["remove_common_shift"]
        remove = residuals.remove_embryos_and_shift if is_shifted else REMOVALS[gene_class][0]
        if not (problem := obstacle(gene_class, mean, cells, remove)):
            if pools and gene_class == "zygotic":
                mean = residuals.alike_within_pools(mean, unpooled, cells)
            pcs, null, above = decompose(mean, cells, remove, components, rng)
            left = in_turn(gene_class, mean, cells, typed.cells.mother)
            if is_shifted:
                mean = residuals.without_common_shift(mean)
                left["common shift"] = remove(mean, cells).residuals
            curves = {name: singular_values(matrix) for name, matrix in left.items()}
            for name, curve in (curves | {"permuted": null.spectrum}).items():
                spectra += [(gene_class, name, *at) for at in enumerate(curve[:SPECTRUM_LENGTH], 1)]
            loadings += [(gene_class, genes[g], pc + 1, x) for (pc, g), x in np.ndenumerate(pcs)]
            threshold = null.threshold
            if gene_class == "zygotic":
                times = residuals.staging_times(left["cell type"], cells)
        known = typed.cells[["blastomere", "side"]].to_numpy(str)
        expression = NoisyCells(mean, error, cells, pcs)
        found[gene_class] = NamedExpression(expression, genes, typed.types, known)
        summary.append(
            {
                "gene_class": gene_class,
                "embryos": cells.n_embryos,
                "cells": len(mean),
                "genes": len(genes),
                "threshold": threshold,
                "above_null": above,
                "pcs": len(pcs),
                "exploratory": gene_class == "zygotic" and bool(classes.exploratory.any()),
                "provisional": bool(typed.cells.provisional.any()),
                "problem": problem,
            }
        )
    return found, {
        "summary": pd.DataFrame(summary),
        "spectra": pd.DataFrame(
            spectra, columns=["gene_class", "removed", "rank", "singular_value"]
        ),
        "loadings": pd.DataFrame(loadings, columns=["gene_class", "gene", "pc", "loading"]),
        "times": pd.DataFrame({"embryo": embryo_names, "staging_time": times}),
    }
