"""GSEA of the genes ranked by similarity, at this job's share of the time points."""

from embryome.atlas.similarity.enrichment import similarity_enrichment
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    options, genes = dict(job.settings["enrichment"]), read_table(job.input["similarity"])
    is_own = genes["time_order"] % options.pop("jobs") == int(job.wildcards.get("part", 0))
    enrichment, coverage = similarity_enrichment(
        genes[is_own],
        read_libraries(job.input.with_prefix("library_")),
        counted=read_table(job.input["counted"])["gene"].tolist(),
        **options,
        seed=job.settings["seed"],
        threads=job.threads,
    )
    write_table(enrichment, job.output["enrichment"])
    write_table(coverage, job.output["coverage"])
