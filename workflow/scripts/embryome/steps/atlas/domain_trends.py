"""The trend of each domain's median gene similarity over the time points."""

from embryome.atlas.similarity.domain_trends import domain_trends
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    summary = read_table(job.input["summary"])
    trends, lines = domain_trends(summary, **job.settings["trends"], seed=job.settings["seed"])
    write_table(trends, job.output["trends"])
    write_table(lines, job.output["lines"])
