"""Writes the table of an atlas's cells."""

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.atlas_cells import cell_table, read_annotations
from embryome.inputs.h5ad import read_part
from embryome.inputs.messages import some
from embryome.steps.job import Job
from embryome.tables import read_tables, write_table


def describe_cells(job: Job, cells: pd.Index) -> pd.DataFrame:
    columns, type_tables = job.settings["columns"], job.input.all("cell_types")
    annotations = read_annotations(
        cells,
        columns | {"cell_type": None} if type_tables else columns,
        counts=job.input["counts"],
        sheet=job.input.get("cells"),
    )
    if type_tables:
        types = read_tables(type_tables).dropna().drop_duplicates().set_index("cell")["cell_type"]
        if len(twice := types.index[types.index.duplicated()]):
            raise InputError(
                f"The `cell_type_files` give two types to {some(twice)}. "
                "Each cell belongs in one of the files."
            )
        annotations["cell_type"] = types.reindex(cells).fillna("")
        if (annotations["cell_type"] == "").all():
            raise InputError(
                f"No cell of the `cell_type_files` ({some(types.index, limit=2)}) is in "
                f"{job.input['counts']} ({some(cells, limit=2)}). They are joined by cell name."
            )
    return cell_table(annotations, job.settings["stages"])


def run(job: Job) -> None:
    cells = read_part(job.input["stored"], "obs").index
    write_table(describe_cells(job, cells), job.output["cells"])
