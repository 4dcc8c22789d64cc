"""GSEA of the genes ranked by similarity, at this job's share of the time points."""

import numpy as np
import pandas as pd

from embryome.atlas.gene_sets import count_matched, match_sets, of_testable_size
from embryome.atlas.similarity.enrichment import COLUMNS, rank_enrichment
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.tables import read_table, write_table

KEYS = ["library", "time", "time_order"]
OVERLAP = ["genes", "matched_genes", "sets", "tested_sets"]


def run(job: Job) -> None:
    options = job.settings["enrichment"]
    sizes = {key: options[key] for key in ("min_size", "max_size")}
    genes = read_table(job.input["similarity"])
    genes = genes[genes["time_order"] % options["jobs"] == int(job.wildcards["part"])]

    rows, overlaps, counted = [], [], read_table(job.input["counted"])["gene"].tolist()
    for name, library in read_libraries(job.input.with_prefix("library_")).items():
        for (order, time), seen in genes.groupby(["time_order", "time"]):
            scores = seen[seen["status"] == "kept"].set_index("gene")["similarity"].sort_index()
            matched = match_sets(library, scores.index, among=counted)
            sets = of_testable_size(matched, n_genes=len(scores), **sizes)
            # Each time point has its own stream, whichever job it falls to.
            rng = np.random.default_rng([job.settings["seed"], order])
            table = rank_enrichment(
                scores, sets, permutations=options["permutations"], threads=job.threads, rng=rng
            )
            key = (name, time, order)
            rows += [(*key, *row) for row in table.itertuples(index=False)]
            overlaps.append((*key, len(scores), count_matched(matched), len(library), len(table)))
    write_table(pd.DataFrame(rows, columns=KEYS + COLUMNS), job.output["enrichment"])
    write_table(pd.DataFrame(overlaps, columns=KEYS + OVERLAP), job.output["overlap"])
