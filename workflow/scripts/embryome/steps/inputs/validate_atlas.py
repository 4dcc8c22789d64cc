"""Finds the faults in an atlas's inputs before any long job starts."""

from collections.abc import Iterator

import pandas as pd

from embryome.inputs.gene_groups import CONVENTIONS, gene_groups
from embryome.steps.inputs.atlas_cells import describe_cells
from embryome.steps.inputs.atlas_counts import open_atlas
from embryome.steps.job import Job
from embryome.tables import write_table


def cell_notes(cells: pd.DataFrame) -> Iterator[str]:
    for stage, at_stage in cells.sort_values("time_order").groupby("stage", sort=False):
        yield (
            f"Stage {stage}: {len(at_stage):,} cells of {at_stage['embryo'].nunique()} embryos, "
            f"at {', '.join(at_stage['time'].unique())}."
        )
    for role in cells.columns.intersection(["domain", "cell_type"]):
        if unknown := (cells[role] == "").sum():
            yield f"{unknown:,} of the {len(cells):,} cells have no {role}."


def run(job: Job) -> None:
    counts = open_atlas(job)
    next(counts.blocks())  # the other cells' values are checked as they are stored
    notes = list(cell_notes(describe_cells(job, counts.cells)))
    groups = gene_groups(counts.genes, job.settings["qc"], where=str(job.input["counts"]))
    notes += [
        f"No gene is marked as {group}, so that filter is off. To use it, set `qc.{group}`."
        for group in CONVENTIONS
        if group not in groups
    ]
    for note in notes:
        job.tell(note)
    write_table(pd.DataFrame({"note": counts.notes + notes}), job.output["notes"])
