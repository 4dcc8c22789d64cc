"""The genes whose embeddings shift most, in one stage, when the user's genes are masked."""

from embryome.atlas.perturbation.gene_masking import SHIFT_COLUMNS, mask_genes
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    shifts = mask_genes(
        load_encoder(job.input["model"], device=job.settings["device"]),
        read_tokens(job.input["tokens"]),
        read_table(job.input["cells"]),
        stage=job.wildcards["stage"],
        seed=job.settings["seed"],
        **job.settings["mask"],
    )
    write_table(shifts[SHIFT_COLUMNS], job.output["shifts"])
