"""Tests every gene for a difference between one stage's cell types."""

import numpy as np
import pandas as pd

from embryome.lineage.types.gene_classes import adjusted_p_values, between_type_f, type_means
from embryome.steps.job import Job
from embryome.steps.lineage.stage_files import read_typed_cells
from embryome.tables import write_table


def run(job: Job) -> None:
    typed = read_typed_cells(job.input["expression"], job.input["cell_types"])
    peaks = type_means(typed.expression, typed.labels).argmax(axis=0)
    table = {
        "stage": job.wildcards["stage"],
        "gene": typed.genes.index,
        "adjusted_p": adjusted_p_values(typed.expression, typed.labels),
        "f": between_type_f(typed.expression, typed.labels),
        "highest_in": np.array(typed.types)[peaks],
    }
    write_table(pd.DataFrame(table), job.output["tests"])
