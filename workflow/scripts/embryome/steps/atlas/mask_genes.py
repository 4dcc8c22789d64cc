"""The genes that change most, in one stage, when the user's genes are removed together."""

from embryome.atlas.perturbation.removal import removal_for
from embryome.atlas.perturbation.screen import gene_shifts, knock_out_together
from embryome.steps.job import Job
from embryome.store.model import load_encoder
from embryome.store.tokens import read_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    encoder = load_encoder(job.input["model"], device=job.settings["device"])
    removal = removal_for(encoder, read_tokens(job.input["tokens"], counts=True))
    stage, mask = job.wildcards["stage"], job.settings["mask"]
    cells, seed = read_table(job.input["cells"]), job.settings["seed"]
    effects = knock_out_together(removal, cells, stage=stage, seed=seed, **mask)
    write_table(
        gene_shifts(effects, stage=stage, min_cells=mask["min_cells"]), job.output["shifts"]
    )
