"""The trend of each domain's median gene similarity over the time points."""

from embryome.atlas.similarity.trends import domain_trends
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    options = job.settings["trends"]
    summary = read_table(job.input["summary"])
    trends, lines = domain_trends(
        summary[summary["level"] == "domain"].rename(columns={"name": "domain"}),
        resamples=options["resamples"],
        fdr=options["significance"],
        rng=job.rng(),
    )
    write_table(trends, job.output["trends"])
    write_table(lines, job.output["lines"])
