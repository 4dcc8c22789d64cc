"""The trends of Figures 1 to 3 with intervals over embryos, as sequenced and at equal depth."""

import numpy as np

from embryome.atlas.similarity.gene_similarity import filters_for
from embryome.atlas.similarity.trend_controls import EQUAL, SEQUENCED, AtDepth, similarity_controls
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.store.cosines import read_cosines
from embryome.store.tokens import read_vocabulary
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    cells = read_table(job.input["cells"])

    def at_depth(depth: str) -> AtDepth:
        stored = np.load(job.input[f"{depth}_embeddings"])
        cosines = read_cosines(job.input.all(f"{depth}_cosines"), cells)
        return AtDepth(stored["embeddings"], stored["kept"], cosines)

    found = similarity_controls(
        {depth: at_depth(depth) for depth in (SEQUENCED, EQUAL)},
        cells,
        read_libraries(job.input.with_prefix("library_")),
        counted=read_table(job.input["counted"])["gene"].tolist(),
        count_similarity=read_table(job.input["count_similarity"]),
        filters=filters_for(job.settings["similarity"], read_vocabulary(job.input["tokens"])),
        settings=job.settings,
    )
    for name, table in found._asdict().items():
        write_table(table, job.output[name])
