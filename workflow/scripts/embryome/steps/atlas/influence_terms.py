"""The terms that are enriched among each stage's influencers and influenced genes."""

from embryome.atlas.networks.influence import influence_terms
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    terms = influence_terms(
        read_table(job.input["influence"]),
        read_libraries(job.input.with_prefix("library_")),
        among=read_table(job.input["counted"])["gene"].tolist(),
        **job.settings["enrichment"],
    )
    write_table(terms, job.output["influence_terms"])
