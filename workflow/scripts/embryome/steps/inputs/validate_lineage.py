"""Finds the faults in a lineage dataset's inputs before any long job starts."""

from embryome.inputs.checks.lineage import validate_lineage
from embryome.steps.job import Job
from embryome.tables import read_table, write_table


def run(job: Job) -> None:
    notes = validate_lineage(
        job.input.get("counts"),
        job.settings,
        relations=read_table(job.input["relations"]),
        dataset=job.wildcards["dataset"],
        **{key: job.input.get(key) for key in ("cells", "markers", "type_names", "gene_table")},
    )
    write_table(notes, job.output["notes"])
