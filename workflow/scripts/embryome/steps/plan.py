"""Says what a run would do, once its inputs have passed their checks."""

import pandas as pd

from embryome.report.plan import CountsSize, plan
from embryome.steps.job import Job
from embryome.store.counts import stored_size


def run(job: Job) -> None:
    size = CountsSize(*stored_size(path)) if (path := job.input.get("counts")) else None
    skipped = pd.DataFrame(job.settings["skipped"], columns=["analysis", "reason"])
    options = {key: job.settings[key] for key in ("figures", "cores")}
    for sentence in plan(size, job.settings["dataset"], skipped=skipped, **options):
        job.tell(sentence)
    job.output["said"].touch()
