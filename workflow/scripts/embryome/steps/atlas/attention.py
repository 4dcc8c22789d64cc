"""One stage's attention among the genes that all stages share."""

import numpy as np

from embryome.atlas.attention import attention_network
from embryome.atlas.tokens import occurrences
from embryome.steps.atlas.model_files import load_encoder
from embryome.steps.atlas.plain_tables import read_columns
from embryome.steps.atlas.stage_cells import cells_and_panel
from embryome.steps.atlas.token_files import read_tokens
from embryome.steps.job import Job

# The most that `attention.edges_per_gene` may be. All pairs would take gigabytes per stage.
STORED_PER_GENE = 50


def run(job: Job) -> None:
    tokens = read_tokens(job.input["tokens"])
    stages, panel = cells_and_panel(job, tokens, read_columns(job.input["cells"])["stage"])
    cells = stages[job.wildcards["stage"]]
    print(f"{len(cells):,} cells, and {len(panel):,} genes that occur in every stage")
    edges = attention_network(load_encoder(job), tokens.ids, cells, panel, per_gene=STORED_PER_GENE)
    counts = occurrences(tokens.ids, cells, vocabulary_size=tokens.vocabulary.size)
    np.savez(
        job.output["attention"],
        genes=tokens.vocabulary.names(panel),
        tokens=panel,
        n_cells=len(cells),
        n_stage_genes=np.count_nonzero(counts),
        **vars(edges),
    )
