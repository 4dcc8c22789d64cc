"""Records what a dataset's run left out, and the settings and versions behind the rest."""

import importlib.metadata
import platform
from collections.abc import Iterator
from typing import Any

import pandas as pd
import yaml

from embryome.overview import overview
from embryome.replicates import NO_EMBRYOS, has_embryos, replicate_note
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def needing_embryos(settings: dict[str, Any]) -> Iterator[str]:
    yield "Intervals over embryos, and so the verdict on every claim"
    yield "Neighbour accuracy on held-out embryos (random cells are held out instead)"
    yield "The filter `similarity.min_embryos` (each time point's cells are pooled)"
    if len(settings["stages"]) >= 3:
        yield "The hourglass's test against permuted stage labels"
    if settings["columns"]["domain"]:
        yield "Collective modes in the latent space"


def run(job: Job) -> None:
    left_out, note = list(job.settings["skipped"]), ""
    if path := job.input.get("cells"):
        cells = read_table(path)
        note = replicate_note(cells)
        if not has_embryos(cells):
            left_out += [[name, NO_EMBRYOS] for name in needing_embryos(job.settings["dataset"])]
    skipped = pd.DataFrame(left_out, columns=["analysis", "reason"]).drop_duplicates()
    write_table(skipped, job.output["skipped"])
    for analysis, reason in skipped.itertuples(index=False):
        job.tell(f"Left out {analysis}: {reason}")

    claims = read_table(job.input["claims"], text=["paper", "control"])
    is_simulated = job.settings["dataset"]["simulated"]
    page = overview(job.wildcards["dataset"], claims, skipped, simulated=is_simulated, note=note)
    job.output["overview"].write_text(page, encoding="utf-8")

    libraries = {found.name: found.version for found in importlib.metadata.distributions()}
    record = {
        "settings": job.settings["dataset"],
        "versions": {"python": platform.python_version(), **dict(sorted(libraries.items()))},
    }
    text = yaml.safe_dump(record, sort_keys=False, allow_unicode=True)
    job.output["settings"].write_text(text, encoding="utf-8")
