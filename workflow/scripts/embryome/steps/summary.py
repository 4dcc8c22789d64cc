"""Records what a dataset's run left out, and the settings and versions behind the rest."""

import importlib.metadata
import platform

import pandas as pd
import yaml

from embryome.overview import overview
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    skipped = pd.DataFrame(job.settings["skipped"], columns=["analysis", "reason"])
    skipped = skipped.drop_duplicates()
    write_table(skipped, job.output["skipped"])
    for analysis, reason in skipped.itertuples(index=False):
        job.tell(f"Left out {analysis}: {reason}")

    claims = read_table(job.input["claims"], text=["paper", "control"])
    is_simulated = job.settings["dataset"]["simulated"]
    page = overview(job.wildcards["dataset"], claims, skipped, simulated=is_simulated)
    job.output["overview"].write_text(page, encoding="utf-8")

    libraries = {found.name: found.version for found in importlib.metadata.distributions()}
    record = {
        "settings": job.settings["dataset"],
        "versions": {"python": platform.python_version(), **dict(sorted(libraries.items()))},
    }
    text = yaml.safe_dump(record, sort_keys=False, allow_unicode=True)
    job.output["settings"].write_text(text, encoding="utf-8")
