"""Finds the faults in a lineage dataset's inputs before any long job starts."""

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import lookalike_notes
from embryome.inputs.lineage_cells import describe_stages, embryo_table, read_lineage_cells
from embryome.steps.inputs.lineage_counts import open_lineage
from embryome.steps.job import Job
from embryome.tables import write_table

# Below this, no split of the cells and no variation between embryos can be tested.
FEWEST_EMBRYOS = 3


def run(job: Job) -> None:
    sheet = job.input.get("cells") or job.input["counts"]
    if job.input.get("counts"):
        counts, _, embryos = open_lineage(job)
        changes = counts.notes
    else:  # the reads are yet to be aligned
        cells = read_lineage_cells(job.settings["columns"], counts=sheet, sheet=sheet)
        embryos, changes = embryo_table(cells, sides=job.settings["sides"], path=sheet), []
    notes = describe_stages(embryos, published=job.settings["published"]["embryos"])
    if embryos.groupby("stage").size().max() < FEWEST_EMBRYOS:
        raise InputError(
            f"{sheet} has too few embryos: at least one "
            f"stage needs {FEWEST_EMBRYOS}. {' '.join(notes)} Check the embryo column, or add "
            f"embryos. results/{job.wildcards['dataset']}/counts.h5ad builds without them."
        )
    doubts = list(lookalike_notes(embryos))
    # With reads, the step that lists the runs has described the stages.
    for note in notes + doubts if job.input.get("counts") else doubts:
        job.tell(note)
    write_table(pd.DataFrame({"note": changes + notes + doubts}), job.output["notes"])
