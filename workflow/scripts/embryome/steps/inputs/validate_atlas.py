"""Finds the faults in an atlas's inputs before any long job starts."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import lookalike_notes
from embryome.inputs.gene_groups import CONVENTIONS, gene_groups
from embryome.inputs.gene_sets import read_gene_list, read_gene_sets
from embryome.inputs.messages import some
from embryome.steps.inputs.atlas_cells import describe_cells
from embryome.steps.inputs.atlas_counts import open_atlas
from embryome.steps.job import Job
from embryome.tables import write_table


def cell_notes(cells: pd.DataFrame) -> Iterator[str]:
    for stage, at_stage in cells.sort_values("time_order").groupby("stage", sort=False):
        yield (
            f"Stage {stage or '(none)'}: {len(at_stage):,} cells of "
            f"{at_stage['embryo'].nunique()} embryos, at {', '.join(at_stage['time'].unique())}."
        )
    for role in cells.columns.intersection(["domain", "cell_type"]):
        if unknown := (cells[role] == "").sum():
            yield f"{unknown:,} of the {len(cells):,} cells have no {role}."
    yield from lookalike_notes(cells)


def overlap_note(listed: Iterable[str], genes: pd.Index, path: Path) -> str:
    """Symbols match without regard to case, so that a human library serves other species."""
    listed = list(listed)
    matched = genes.str.casefold().isin({name.casefold() for name in listed}).sum()
    if not matched:
        raise InputError(
            f"{path} matches no gene: it has {some(listed, limit=3)}, and the counts have "
            f"{some(genes, limit=3)}. Set `gene_names` to the column of `var` with such names, "
            "or use a file for this species."
        )
    return f"{path} names {matched:,} of the {len(genes):,} genes."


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
    for path in job.input.all("gene_sets"):
        listed = chain.from_iterable(read_gene_sets(path).values())
        notes.append(overlap_note(listed, counts.genes.index, path))
    for path in job.input.all("transcription_factors"):
        notes.append(overlap_note(read_gene_list(path), counts.genes.index, path))
    for note in notes:
        job.tell(note)
    write_table(pd.DataFrame({"note": counts.notes + notes}), job.output["notes"])
