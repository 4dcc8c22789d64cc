"""Draws any figure from its rule's tables, into each of the rule's files."""

from embryome.figures.page import draw_figure
from embryome.steps.job import Job

UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def run(job: Job) -> None:
    files = {name: job.input.all(name) for name in job.input}
    figure = draw_figure(str(job.draws), files, **job.settings)
    for path in map(job.output.__getitem__, job.output):
        figure.savefig(path, metadata=UNDATED.get(path.suffix))
