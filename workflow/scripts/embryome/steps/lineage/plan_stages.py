"""Writes which stages can be modelled. The rules read it to choose their jobs."""

import pandas as pd

from embryome.lineage.stages import plan_row, read_rows
from embryome.steps.job import Job
from embryome.tables import write_table

COLUMNS = ["stage", "embryos", "pcs", "signal", "caveat", "unplaced"]


def run(job: Job) -> None:
    stages = zip(job.input.all("signal"), job.input.all("names"), strict=True)
    rows = [plan_row(read_rows(signal), read_rows(names)) for signal, names in stages]
    write_table(pd.DataFrame(rows, columns=COLUMNS), job.output["plan"])
