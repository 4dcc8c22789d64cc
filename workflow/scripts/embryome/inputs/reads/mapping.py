"""Sums STAR's counts over each cell's runs, and finds the cells that failed."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.arrays import Bools, Ints
from embryome.errors import InputError
from embryome.inputs.messages import some

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Mapped:
    counts: sparse.csr_matrix  # cells x genes
    reads: Ints  # of each cell
    mapped_share: float  # of all reads, also those that fit several genes


def sum_runs(
    batches: Mapping[str, Mapping[str, Ints]], runs: pd.DataFrame, cells: pd.Index, n_genes: int
) -> Mapped:
    """`batches` holds the fields of each batch's `Alignment`."""
    counts = sparse.csr_matrix((len(cells), n_genes), dtype=np.int64)
    reads, mapped = np.zeros(len(cells), dtype=np.int64), 0
    for name, batch in batches.items():
        cell_of_run = cells.get_indexer(runs.loc[runs["batch"] == name, "cell"])
        run, gene, count = batch["counts"].T
        counts += sparse.csr_matrix((count, (cell_of_run[run], gene)), shape=counts.shape)
        np.add.at(reads, cell_of_run, batch["reads"])
        mapped += int(batch["mapped"])
    return Mapped(counts, reads, mapped / max(reads.sum(), 1))


def judge_cells(mapped: Mapped, *, min_counts: int, min_relative_rate: float) -> pd.DataFrame:
    """The rate is the share of a cell's reads that count for a gene."""
    counted = np.asarray(mapped.counts.sum(axis=1)).ravel()
    rate = counted / np.maximum(mapped.reads, 1)
    is_deep = counted >= min_counts
    min_rate = min_relative_rate * np.median(rate[is_deep] if is_deep.any() else rate)
    failures = {"too few counts": ~is_deep, "low mapping rate": rate < min_rate}
    removed_by = np.select(list(failures.values()), list(failures), default="")
    return pd.DataFrame(
        {
            "reads": mapped.reads,
            "counts": counted,
            "rate": rate,
            "n_genes": mapped.counts.getnnz(axis=1),
            "min_counts": min_counts,
            "min_rate": min_rate,
            "removed_by": removed_by,
            "kept": removed_by == "",
        }
    )


def kept_cells(mapped: Mapped, rates: pd.DataFrame, *, min_mapped: float, table: Path) -> Bools:
    """Which cells mapped well, unless most reads did not map. `table` is where `rates` lies."""
    if mapped.mapped_share < min_mapped:
        raise InputError(
            f"Only {mapped.mapped_share:.1%} of the reads map, and `star.min_mapped` asks for "
            f"{min_mapped:.0%}. Check that `transcriptome` is of this species, and that the reads "
            f"are free of adapters and barcodes. Each cell's rate is in {table}."
        )
    kept: Bools = rates["kept"].to_numpy()
    if not kept.any():
        raise InputError(f"No cell has the counts that `star.min_counts` asks for. See {table}.")
    counted = rates["counts"].sum() / rates["reads"].sum()
    log.info(f"{mapped.mapped_share:.1%} of the reads map, and {counted:.1%} count for one gene.")
    if counted < mapped.mapped_share / 2:
        log.info("Most mapped reads fit several genes. If those are isoforms, set `gene_field`.")
    for reason, failed in rates[~kept].groupby("removed_by"):
        log.info(f"Dropped for {reason} ({len(failed):,}): {some(failed['cell'], limit=20)}.")
    return kept
