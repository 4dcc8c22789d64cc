"""When the cell types of highest and lowest gene similarity appear."""

from embryome.atlas.similarity.trends import compare_quartiles, timing_units
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    summary = read_table(job.input["summary"])
    types = summary[summary["level"] == "cell_type"].rename(columns={"name": "cell_type"})
    units = timing_units(types)
    times = dict(zip(summary["time_order"], summary["time"], strict=True))
    units.insert(2, "time", units["time_order"].map(times))
    tests = compare_quartiles(units, significance=job.settings["trends"]["significance"])
    write_table(units, job.output["units"])
    write_table(tests, job.output["tests"])
