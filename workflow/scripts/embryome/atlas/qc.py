"""Chooses the cells and genes that the model sees, in one pass over the counts."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import scanpy as sc
from scipy import sparse

from embryome.arrays import Bools
from embryome.errors import InputError
from embryome.inputs.gene_groups import GeneGroup, gene_groups


@dataclass(frozen=True)
class Quality:
    cells: pd.DataFrame  # total_counts, n_genes, percent_<group>, removed_by, kept
    genes: pd.DataFrame  # n_cells (of the kept ones), kept
    steps: pd.DataFrame  # step, limit, cells, genes, cells_removed, genes_removed


def judge_cells(
    counts: sparse.csr_matrix, *, min_genes: int, groups: Mapping[str, GeneGroup]
) -> pd.DataFrame:
    """A cell that fails several filters is put down to the first."""
    has_enough, n_genes = sc.pp.filter_cells(counts, min_genes=min_genes)
    total = np.asarray(counts.sum(axis=1, dtype=np.int64)).ravel()
    cells = pd.DataFrame({"total_counts": total, "n_genes": n_genes})
    failures = {"min_genes": ~has_enough}
    for name, group in groups.items():
        in_group = np.asarray(counts[:, group.is_member].sum(axis=1, dtype=np.int64)).ravel()
        cells[f"percent_{name}"] = percent = 100 * in_group / np.maximum(total, 1)
        failures[name] = percent > group.max_percent
    cells["removed_by"] = np.select(list(failures.values()), list(failures), default="")
    cells["kept"] = cells["removed_by"] == ""
    return cells


def quality_control(
    blocks: Iterable[sparse.csr_matrix],
    *,
    min_genes: int,
    min_cells: int,
    groups: Mapping[str, GeneGroup],
) -> Quality:
    """Filters the cells, then the genes by the number of kept cells that have them."""
    judged, n_cells = [], np.zeros(1, dtype=np.int64)
    for counts in blocks:
        judged.append(judge_cells(counts, min_genes=min_genes, groups=groups))
        kept = counts[judged[-1]["kept"].to_numpy()]
        n_cells = n_cells + sc.pp.filter_genes(kept, min_cells=min_cells)[1]
    cells = pd.concat(judged, ignore_index=True)
    genes = pd.DataFrame({"n_cells": n_cells, "kept": n_cells >= min_cells})

    limits = {"min_genes": min_genes} | {name: group.max_percent for name, group in groups.items()}
    rows = [("input", np.nan, 0, 0)]
    rows += [
        (name, limit, (cells["removed_by"] == name).sum(), 0) for name, limit in limits.items()
    ]
    rows += [("min_cells", min_cells, 0, (~genes["kept"]).sum())]
    steps = pd.DataFrame(rows, columns=["step", "limit", "cells_removed", "genes_removed"])
    steps["cells"] = len(cells) - steps["cells_removed"].cumsum()
    steps["genes"] = len(genes) - steps["genes_removed"].cumsum()
    return Quality(cells, genes, steps)


def kept_cells(
    blocks: Iterable[sparse.csr_matrix], genes: pd.DataFrame, qc: Mapping[str, Any], *, where: str
) -> Bools:
    """Which cells pass the section `qc`. That depends on no other cell."""
    groups = gene_groups(genes, qc, where=where)
    judged = (judge_cells(block, min_genes=qc["min_genes"], groups=groups) for block in blocks)
    return np.concatenate([cells["kept"] for cells in judged])


def labelled_quality(
    blocks: Iterable[sparse.csr_matrix],
    cells: pd.Index,
    genes: pd.DataFrame,
    qc: Mapping[str, Any],
    *,
    where: str,
) -> Quality:
    """By the section `qc`, with columns `cell` and `gene`. It refuses to keep nothing."""
    groups = gene_groups(genes, qc, where=where)
    quality = quality_control(
        blocks, min_genes=qc["min_genes"], min_cells=qc["min_cells"], groups=groups
    )
    given, kept = quality.steps.iloc[0], quality.steps.iloc[-1]
    outcome = (
        f"QC keeps {kept['cells']:,} of {given['cells']:,} cells "
        f"and {kept['genes']:,} of {given['genes']:,} genes."
    )
    if not kept["genes"]:
        raise InputError(
            f"{outcome} The median cell has {quality.cells['n_genes'].median():g} genes. "
            f"Loosen the limits under `qc`:\n{quality.steps.to_string(index=False, na_rep='')}"
        )
    logging.getLogger(__name__).info(outcome)
    quality.cells.insert(0, "cell", cells)
    quality.genes.insert(0, "gene", genes.index)
    return quality


def beside_published(steps: pd.DataFrame, published: Mapping[str, int | None]) -> pd.DataFrame:
    """Adds a paper's numbers of `cells` and `genes`, where they are known."""
    for unit, number in published.items():
        if number:
            steps = steps.assign(**{f"published_{unit}": number})
            excess = steps[unit].iloc[-1] - number
            logging.getLogger(__name__).info(
                f"The paper keeps {number:,} {unit}: {excess:+,} here."
            )
    return steps
