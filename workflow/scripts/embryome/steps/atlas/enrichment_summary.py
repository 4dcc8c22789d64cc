"""Joins the time points' GSEA results, and follows each category's top terms over time."""

from embryome.atlas.similarity.term_categories import summarise_enrichment
from embryome.steps.job import Job
from embryome.tables import read_tables, write_table


def run(job: Job) -> None:
    enrichment, coverage = (read_tables(job.input.all(name)) for name in ("enrichment", "coverage"))
    found = summarise_enrichment(enrichment, coverage, **job.settings["enrichment"])
    for name, table in found._asdict().items():
        write_table(table, job.output[name])
