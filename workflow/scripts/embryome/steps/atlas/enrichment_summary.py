"""Joins the time points' GSEA results, and follows each category's top terms over time."""

import pandas as pd

from embryome.atlas.similarity.term_categories import (
    category_of,
    leading_terms,
    top_terms_over_time,
)
from embryome.steps.job import Job
from embryome.tables import read_tables, write_table

LOW_OVERLAP = 0.1


def report_overlap(overlap: pd.DataFrame, job: Job) -> None:
    for library, counts in overlap.groupby("library")[["genes", "matched_genes"]].sum().iterrows():
        if counts["genes"]:
            share = counts["matched_genes"] / counts["genes"]
            message = f"The library {library} names {share:.0%} of the ranked genes."
            if share < LOW_OVERLAP:
                job.tell(f"{message} Check that it uses the same kind of gene name as the counts.")
            else:
                print(message)


def run(job: Job) -> None:
    options = job.settings["enrichment"]
    enrichment, overlap = (
        read_tables(job.input.all(name)).sort_values("time_order", kind="stable")
        for name in ("enrichment", "overlap")
    )
    categories = {
        term: category_of(term, options["categories"]) for term in set(enrichment["term"])
    }
    enrichment.insert(4, "category", enrichment["term"].map(categories))
    top = options["top_terms"]
    write_table(enrichment, job.output["enrichment"])
    write_table(overlap, job.output["overlap"])
    write_table(top_terms_over_time(enrichment, top=top, fdr=options["fdr"]), job.output["top"])
    write_table(leading_terms(enrichment, top=top), job.output["terms"])
    report_overlap(overlap, job)
