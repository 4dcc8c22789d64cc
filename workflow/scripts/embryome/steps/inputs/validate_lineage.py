"""Finds the faults in a lineage dataset's inputs before any long job starts."""

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.lineage_cells import describe_stages
from embryome.steps.inputs.lineage_counts import open_lineage
from embryome.steps.job import Job
from embryome.tables import write_table

# Below this, no split of the cells and no variation between embryos can be tested.
FEWEST_EMBRYOS = 3


def run(job: Job) -> None:
    counts, _, embryos = open_lineage(job)
    notes = describe_stages(embryos, published={})
    if embryos.groupby("stage").size().max() < FEWEST_EMBRYOS:
        raise InputError(
            f"{job.input.get('cells') or job.input['counts']} has too few embryos: at least one "
            f"stage needs {FEWEST_EMBRYOS}. {' '.join(notes)} Check the embryo column, or add "
            f"embryos. results/{job.wildcards['dataset']}/counts.h5ad builds without them."
        )
    for note in notes:
        job.tell(note)
    write_table(pd.DataFrame({"note": counts.notes + notes}), job.output["notes"])
