"""Writes the counts of the cells that mapped well, unless most reads did not map."""

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.inputs.h5ad import write_h5ad
from embryome.inputs.messages import some
from embryome.steps.inputs.mapping_rates import read_batches
from embryome.steps.job import Job
from embryome.tables import read_table


def run(job: Job) -> None:
    mapped, cells, genes = read_batches(job)
    table, least = job.input["rates"], job.settings["star"]["min_mapped"]
    rates = read_table(table)
    if mapped.mapped_share < least:
        raise InputError(
            f"Only {mapped.mapped_share:.1%} of the reads map, and `star.min_mapped` asks for "
            f"{least:.0%}. Check that `transcriptome` is of this species, and that the reads are "
            f"free of adapters and barcodes. Each cell's rate is in {table}."
        )
    kept = rates["kept"].to_numpy()
    if not kept.any():
        raise InputError(f"No cell has the counts that `star.min_counts` asks for. See {table}.")
    counted = rates["counts"].sum() / rates["reads"].sum()
    job.tell(f"{mapped.mapped_share:.1%} of the reads map, and {counted:.1%} count for one gene.")
    if counted < mapped.mapped_share / 2:
        job.tell("Most mapped reads fit several genes. If those are isoforms, set `gene_field`.")
    for reason, failed in rates[~kept].groupby("removed_by"):
        job.tell(f"Dropped for {reason} ({len(failed):,}): {some(failed['cell'], limit=20)}.")
    write_h5ad(
        job.output["counts"],
        obs=pd.DataFrame(index=cells.index[kept]),
        var=pd.DataFrame(index=genes),
        counts=[mapped.counts[kept].astype(np.int32)],
    )
