"""Pools each gene's similarity across embryos, applies the filters, and counts what they remove."""

import pandas as pd
import pyarrow.dataset as ds

from embryome.atlas.similarity.pooling import (
    STATUSES,
    filter_status,
    gene_filters,
    pool_embryos,
    summarise_genes,
)
from embryome.steps.job import Job
from embryome.tables import read_table, write_table

GROUP = ["level", "name", "time", "time_order"]


def report_filters(summary: pd.DataFrame, job: Job) -> None:
    times = summary[summary["level"] == "time"]
    print(times[["time", "genes", *STATUSES, "median_pooled_sd"]].to_string(index=False))
    if len(empty := times[times["median"].isna()]):
        embryos, cells, spread = (empty[status].sum() for status in STATUSES[:3])
        job.tell(
            f"Too few genes pass the similarity filters at {', '.join(empty['time'])}. There, "
            f"similarity.min_embryos removed {embryos} genes, more_cells_than {cells} and "
            f"max_pooled_sd {spread}. The counts are in {job.output['summary']}."
        )


def run(job: Job) -> None:
    options, cells = job.settings["similarity"], read_table(job.input["cells"])
    filters, min_genes = gene_filters(options, cells), options["min_genes"]
    cosines = ds.dataset(job.input.all("cosines"))
    times = cells[["time_order", "time"]].dropna().drop_duplicates()

    by_time, by_group, summaries = [], [], []
    for order, time in times.sort_values("time_order").itertuples(index=False):
        per_embryo = cosines.to_table(filter=ds.field("time") == time).to_pandas()
        if per_embryo.empty:  # QC removed every cell
            continue
        pooled = pool_embryos(per_embryo, by=["level", "name", "gene"])
        pooled.insert(2, "time", time)
        pooled.insert(3, "time_order", int(order))
        pooled["status"] = filter_status(pooled, **filters)
        summaries.append(summarise_genes(pooled, by=GROUP, min_genes=min_genes))
        is_whole = pooled["level"] == "time"
        by_time.append(pooled[is_whole].drop(columns=["level", "name"]))
        by_group.append(pooled[~is_whole & (pooled["status"] == "kept")].drop(columns="status"))

    summary = pd.concat(summaries).astype({"level": str, "name": str})
    summary = summary.sort_values(["level", "time_order", "name"], ascending=[False, True, True])
    write_table(summary, job.output["summary"])
    write_table(pd.concat(by_time), job.output["by_time"])
    write_table(pd.concat(by_group), job.output["by_group"])
    report_filters(summary, job)
