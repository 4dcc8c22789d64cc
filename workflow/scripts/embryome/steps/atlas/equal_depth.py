"""Thins every cell to one depth, and draws the embryos and cells that the controls share."""

from embryome.atlas.equal_depth import equal_depth
from embryome.steps.job import Job
from embryome.store.controls import write_sample
from embryome.store.counts import chunks
from embryome.store.tokens import read_tokens, write_tokens
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    thinned = equal_depth(
        chunks(job.input["counts"]),
        read_tokens(job.input["tokens"]),
        read_table(job.input["cells"]),
        totals=read_table(job.input["totals"])["total_counts"].to_numpy(),
        genes=read_table(job.input["genes"])["gene"].tolist(),
        seed=job.settings["seed"],
        **job.settings["controls"],
    )
    write_tokens(job.output["tokens"], thinned.tokens)
    write_sample(thinned.sample, job.output["sample"])
    write_table(thinned.design, job.output["design"])
    write_table(thinned.count_similarity, job.output["similarity"])
