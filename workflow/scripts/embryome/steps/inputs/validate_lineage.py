"""Finds the faults in a lineage dataset's inputs before any long job starts."""

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import lookalike_notes
from embryome.inputs.lineage_cells import describe_stages, embryo_table, read_lineage_cells
from embryome.inputs.lineage_checks import marker_notes, require_stages
from embryome.steps.inputs.lineage_counts import open_lineage
from embryome.steps.job import Job
from embryome.tables import read_table, write_table

# Below this, no split of the cells and no variation between embryos can be tested.
FEWEST_EMBRYOS = 3


def run(job: Job) -> None:
    sheet = job.input.get("cells") or job.input["counts"]
    if job.input.get("counts"):
        counts, _, embryos = open_lineage(job)
        changes, genes = counts.notes, list(counts.genes.index)
    else:  # the reads are yet to be aligned
        cells = read_lineage_cells(job.settings["columns"], counts=sheet, sheet=sheet)
        embryos = embryo_table(cells, sides=job.settings["sides"], path=sheet)
        changes, genes = [], None
    notes = describe_stages(embryos, published=job.settings["published"]["embryos"])
    if embryos.groupby("stage").size().max() < FEWEST_EMBRYOS:
        raise InputError(
            f"{sheet} has too few embryos: at least one "
            f"stage needs {FEWEST_EMBRYOS}. {' '.join(notes)} Check the embryo column, or add "
            f"embryos. results/{job.wildcards['dataset']}/counts.h5ad builds without them."
        )
    stages = require_stages(sorted(set(embryos["stage"])), job.settings)
    tables = {key: job.input.get(key) for key in ("markers", "type_names")}
    relations = read_table(job.input["relations"])
    doubts = [*lookalike_notes(embryos), *marker_notes(stages, relations, genes, **tables)]
    # With reads, the step that lists the runs has described the stages.
    for note in notes + doubts if job.input.get("counts") else doubts:
        job.tell(note)
    write_table(pd.DataFrame({"note": changes + notes + doubts}), job.output["notes"])
