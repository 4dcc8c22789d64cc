"""Removes the known variation from each class of genes, and finds the components of the rest."""

from typing import Any

import anndata
import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.geometry import natural_order
from embryome.maxent import components, residuals
from embryome.maxent.covariances import Cells
from embryome.maxent.resampling import NoisyCells
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import NamedExpression, write_expression, write_tables
from embryome.tables import read_table

FEWEST_EMBRYOS = 3
SPECTRUM_LENGTH = 40
GENE_COLUMNS = {"zygotic": "analysed", "maternal": "maternal"}
REMOVALS = {"zygotic": residuals.remove_types_and_time, "maternal": residuals.remove_embryos}


def in_turn(gene_class: str, values: Floats, cells: Cells, mothers: pd.Series) -> dict[str, Floats]:
    """What is left as each known source of variation is taken out."""
    left = {"mean": values - values.mean(axis=0)}
    if gene_class == "zygotic":
        left["cell type"] = residuals.subtract_means(values, cells.types)
    elif mothers.notna().all():
        left["mother"] = residuals.subtract_means(values, pd.factorize(mothers)[0])
    last = "staging time" if gene_class == "zygotic" else "embryo"
    return left | {last: REMOVALS[gene_class](values, cells).residuals}


def obstacle(gene_class: str, values: Floats, cells: Cells) -> str:
    """Why these genes cannot be analysed, or nothing."""
    if cells.n_embryos < FEWEST_EMBRYOS:
        return f"too few embryos ({cells.n_embryos}; it takes {FEWEST_EMBRYOS})"
    if not values.shape[1]:
        return f"no gene is classed as {gene_class}"
    if not cells.observations[cells.n_types :].any():
        return "no embryo has two cells"
    removal = REMOVALS[gene_class](values, cells)
    if np.abs(removal.residuals).max() < 1e-9:
        return "no variation is left once the known sources are removed"
    if components.most_components(removal.leverage, cells, values.shape[1]) < 1:
        return "a cell type is in too few embryos to measure its variation"
    return ""


def decompose(
    gene_class: str,
    values: Floats,
    cells: Cells,
    settings: dict[str, Any],
    rng: np.random.Generator,
) -> tuple[Floats, components.Null, int]:
    """The PCs, the permutation null, and how many singular values stand above it."""
    remove = REMOVALS[gene_class]
    removal = remove(values, cells)
    null = components.permutation_null(
        values, cells, remove, permutations=settings["permutations"], rng=rng
    )
    above = int((components.singular_values(removal.residuals) > null.threshold * (1 + 1e-9)).sum())
    # With nothing above the null, the first PC still gives the tests something to test.
    wanted = settings["count"] or min(max(above, 1), settings["most"])
    n_pcs = min(wanted, components.most_components(removal.leverage, cells, values.shape[1]))
    return components.principal_components(removal.residuals, n_pcs), null, above


def run(job: Job) -> None:
    data = anndata.read_h5ad(job.input["expression"])
    labels = read_table(job.input["cell_types"]).set_index("cell").loc[data.obs_names]
    classes = read_table(job.input["gene_classes"])
    type_names = pd.Index(sorted(set(labels.cell_type), key=natural_order))
    types = type_names.get_indexer(labels.cell_type)
    embryos, embryo_names = pd.factorize(labels.embryo)
    cells = Cells(types, embryos, len(type_names))
    mothers = data.obs.reindex(columns=["mother"]).mother

    summary: list[dict[str, Any]] = []
    spectra: list[tuple[str, str, int, float]] = []
    loadings: list[tuple[str, str, int, Any]] = []
    times = np.full(cells.n_embryos, np.nan)
    for (gene_class, column), rng in zip(GENE_COLUMNS.items(), job.rng().spawn(2), strict=True):
        genes = classes.gene[classes[column]].tolist()
        chosen = data.var_names.get_indexer(genes)
        mean, error = (np.asarray(x[:, chosen], float) for x in (data.X, data.layers["error"]))
        pcs: Floats = np.empty((0, len(genes)))
        threshold, above = np.nan, 0
        if not (problem := obstacle(gene_class, mean, cells)):
            pcs, null, above = decompose(gene_class, mean, cells, job.settings["components"], rng)
            left = in_turn(gene_class, mean, cells, mothers)
            curves = {name: components.singular_values(matrix) for name, matrix in left.items()}
            for name, curve in (curves | {"permuted": null.spectrum}).items():
                spectra += [(gene_class, name, *at) for at in enumerate(curve[:SPECTRUM_LENGTH], 1)]
            loadings += [(gene_class, genes[g], pc + 1, x) for (pc, g), x in np.ndenumerate(pcs)]
            threshold = null.threshold
            if gene_class == "zygotic":
                times = residuals.staging_times(left["cell type"], cells)
        named = NamedExpression(NoisyCells(mean, error, cells, pcs), genes, list(type_names))
        write_expression(named, job.output[gene_class])
        summary.append(
            {
                "gene_class": gene_class,
                "embryos": cells.n_embryos,
                "genes": len(genes),
                "threshold": threshold,
                "above_null": above,
                "pcs": len(pcs),
                "exploratory": gene_class == "zygotic" and bool(classes.exploratory.any()),
                "problem": problem,
            }
        )
    write_tables(
        job,
        summary=pd.DataFrame(summary),
        spectra=pd.DataFrame(spectra, columns=["gene_class", "removed", "rank", "singular_value"]),
        loadings=pd.DataFrame(loadings, columns=["gene_class", "gene", "pc", "loading"]),
        times=pd.DataFrame({"embryo": embryo_names, "staging_time": times}),
    )
