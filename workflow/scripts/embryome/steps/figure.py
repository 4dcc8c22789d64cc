"""Draws any figure from its rule's tables, into each of the rule's files for it."""

# Imported here and not on saving, so that a local run imports them once for all its figures.
from matplotlib.backends import backend_agg, backend_pdf  # noqa: F401

from embryome.figures.page import draw_figure
from embryome.steps.job import Job

UNDATED = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def run(job: Job) -> None:
    own = f"{job.draws}__"
    files = {key.removeprefix(own): job.input.all(key) for key in job.input if key.startswith(own)}
    figure = draw_figure(str(job.draws), files, **job.settings)
    for path in job.output.with_prefix(own).values() or [job.output["figure"]]:
        figure.savefig(path, metadata=UNDATED.get(path.suffix))
