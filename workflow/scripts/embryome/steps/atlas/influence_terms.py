"""The terms that are enriched among each stage's senders and receivers of attention."""

import pandas as pd

from embryome.atlas.gene_sets import match_sets, of_testable_size, over_representation
from embryome.atlas.networks.influence import TOO_RARE
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    genes = read_table(job.input["influence"])
    tables, counted = [], read_table(job.input["counted"])["gene"].tolist()
    for name, library in read_libraries(job.input.with_prefix("library_")).items():
        for stage, all_genes in genes.groupby("stage", sort=False):
            network = all_genes[all_genes["role"] != TOO_RARE]
            names = network["gene"].tolist()
            sets = match_sets(library, names, among=counted)
            sets = of_testable_size(sets, n_genes=len(names), **job.settings["enrichment"])
            for role in ("sender", "receiver"):
                table = over_representation((network["role"] == role).to_numpy(), sets, genes=names)
                keys = {"library": name, "stage": stage, "role": role}
                tables.append(table.assign(**keys)[[*keys, *table]])
    write_table(pd.concat([table for table in tables if len(table)] or tables), job.output["terms"])
