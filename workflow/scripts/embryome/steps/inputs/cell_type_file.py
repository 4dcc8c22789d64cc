"""Takes the cell types from one h5ad, so that the rest of it need not be kept unpacked."""

import tempfile
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import read_obs
from embryome.inputs.h5ad import is_h5ad
from embryome.inputs.zipped import unpack
from embryome.steps.job import Job
from embryome.tables import write_table


def run(job: Job) -> None:
    path, column = job.input["file"], job.settings["columns"]["cell_type"]
    with tempfile.TemporaryDirectory(dir=job.output["types"].parent) as scratch:
        if path.suffix == ".zip":
            unpack(path, path := Path(scratch, path.stem))
        if column is None or not is_h5ad(path):
            raise InputError(
                f"{job.input['file']}: each of `cell_type_files` is an h5ad, zipped or not, "
                "and `columns.cell_type` names its column of cell types."
            )
        types = read_obs(path, required=[column])[column]
    write_table(pd.DataFrame({"cell": types.index, "cell_type": types}), job.output["types"])
