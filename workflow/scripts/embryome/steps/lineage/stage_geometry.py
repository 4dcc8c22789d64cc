"""One stage's rows of the geometry. Both tables are empty for a stage of unknown shape."""

from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    for name in ("relations", "positions"):
        table = read_table(job.input[name])
        rows = table[table.stage == job.wildcards["stage"]]
        write_table(rows.drop(columns="stage"), job.output[name])
