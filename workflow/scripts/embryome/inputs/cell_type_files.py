"""An atlas's cell types, where they lie in other h5ad files than its counts."""

import tempfile
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.archives.zipped import unpack
from embryome.inputs.cell_sheet import read_obs
from embryome.inputs.h5ad import is_h5ad
from embryome.inputs.messages import some


def read_cell_types(file: Path, *, column: str | None, scratch: Path) -> pd.DataFrame:
    """A zip is unpacked under `scratch`, and only for as long as it is read."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        path = file
        if file.suffix == ".zip":
            unpack(file, path := Path(folder, file.stem))
        if column is None or not is_h5ad(path):
            raise InputError(
                f"{file}: each of `cell_type_files` is an h5ad, zipped or not, "
                "and `columns.cell_type` names its column of cell types."
            )
        types = read_obs(path, required=[column])[column]
    return pd.DataFrame({"cell": types.index, "cell_type": types})


def types_of_cells(listed: pd.DataFrame, cells: pd.Index, *, counts: Path) -> pd.Series:
    """`listed` has the rows of all the files. A cell that it lacks has a blank type."""
    types = listed.dropna().drop_duplicates().set_index("cell")["cell_type"]
    if len(twice := types.index[types.index.duplicated()]):
        raise InputError(
            f"The `cell_type_files` give two types to {some(twice)}. "
            "Each cell belongs in one of the files."
        )
    if ((found := types.reindex(cells).fillna("")) == "").all():
        raise InputError(
            f"No cell of the `cell_type_files` ({some(types.index, limit=2)}) is in "
            f"{counts} ({some(cells, limit=2)}). They are joined by cell name."
        )
    return found
