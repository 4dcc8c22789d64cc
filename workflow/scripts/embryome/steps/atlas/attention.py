"""One stage's attention among the genes that all stages share."""

import numpy as np

from embryome.atlas.networks.attention import attention_network
from embryome.atlas.stages import cells_and_panel
from embryome.model.tokens import occurrences
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.plain_tables import read_columns
from embryome.store.tokens import read_tokens

# The most that `attention.edges_per_gene` may be. All pairs would take gigabytes per stage.
STORED_PER_GENE = 50


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"])
    stages, panel = cells_and_panel(tokens, read_columns(job.input["cells"])["stage"], job.settings)
    cells = stages[job.wildcards["stage"]]
    print(f"{len(cells):,} cells, and {len(panel):,} genes that occur in every stage")
    edges = attention_network(
        load_encoder(
            job.input["model"], device=job.settings["device"], **job.settings["inference"]
        ),
        tokens.ids,
        cells,
        panel,
        per_gene=STORED_PER_GENE,
    )
    counts = occurrences(tokens.ids, cells, vocabulary_size=tokens.vocabulary.size)
    np.savez(
        job.output["attention"],
        genes=tokens.vocabulary.names(panel),
        tokens=panel,
        n_cells=len(cells),
        n_stage_genes=np.count_nonzero(counts),
        **vars(edges),
    )
