"""Matches, names and measures the stages' modules, and finds what marks each stage."""

from embryome.atlas.modules.pooled import Pools
from embryome.atlas.modules.tables import describe_modules
from embryome.inputs.gene_sets import read_gene_list, read_libraries
from embryome.steps.job import Job
from embryome.store.counts import chunks
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    kept = read_table(job.input["quality"])["kept"].to_numpy()
    networks = map(read_table, job.input.all("networks"))
    factors = job.input.get("transcription_factors")
    tables = describe_modules(
        read_table(job.input["members"]),
        dict(zip(job.settings["stages"], networks, strict=True)),
        Pools.of_cells(chunks(job.input["counts"]), read_table(job.input["cells"]), kept),
        read_table(job.input["counted"]),
        libraries=read_libraries(job.input.with_prefix("library_")),
        factors=read_gene_list(factors) if factors else [],
        enrichment=job.settings["enrichment"],
        seed=job.settings["seed"],
    )
    for name, table in tables.items():
        write_table(table, job.output[name])
