"""Draws any figure from its rule's tables."""

from embryome.figures.page import draw_figure
from embryome.steps.job import Job


def run(job: Job) -> None:
    files = {name: job.input.all(name) for name in job.input}
    figure = draw_figure(str(job.draws), files, **job.settings)
    figure.savefig(job.output["png"])
    figure.savefig(job.output["pdf"], metadata={"CreationDate": None})
