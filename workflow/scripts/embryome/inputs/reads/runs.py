"""The FASTQ files of a sheet of cells, in batches for STAR."""

import hashlib
import logging
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.archives.download import is_url
from embryome.inputs.lineage_cells import column_names, describe_stages, embryo_table, with_roles
from embryome.inputs.messages import some
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.text import tidy

FILE_COLUMNS = [f"{name}_{mate}" for name in ("fastq", "md5", "bytes") for mate in (1, 2)]
FORMS = {"md5": r"[0-9a-fA-F]{32}", "bytes": r"\d+"}


def located(address: str, sheet: Path, line: int) -> str:
    """A relative path starts at the working folder, or else at the sheet's."""
    if not address or is_url(address):
        return address
    for path in (Path(address).expanduser(), sheet.parent / address):
        if path.is_file():
            return str(path)
    raise InputError(
        f"{sheet}, line {line}: there is no file {address!r}. Give its path from the working "
        "folder or from the sheet's, or an https:// address."
    )


def runs_of_row(row: Mapping[str, str], sheet: Path, line: int) -> Iterator[dict[str, str]]:
    """A field lists several runs with semicolons or commas between them."""
    lists = {name: re.split(r"\s*[;,]\s*", row.get(name, "")) for name in FILE_COLUMNS}
    n_runs = len(lists["fastq_1"])
    for name, values in lists.items():
        if any(values) and len(values) != n_runs:
            raise InputError(
                f"{sheet}, line {line}: fastq_1 lists {n_runs} files, and {name} {len(values)}. "
                "List the same runs in both, in the same order."
            )
        kind = name.partition("_")[0]
        if bad := [v for v in values if v and not re.fullmatch(FORMS.get(kind, ".*"), v)]:
            raise InputError(f"{sheet}, line {line}: correct {name}, or clear it: {some(bad)}.")
    for place in range(n_runs):
        run = {name: values[place] if any(values) else "" for name, values in lists.items()}
        if run["fastq_1"]:
            yield run | {name: located(run[name], sheet, line) for name in ("fastq_1", "fastq_2")}


def read_runs(path: Path, columns: Mapping[str, str | None]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cells, indexed by name, and their runs. Rows that share a cell are runs of that cell."""
    cell, (required, optional) = str(columns["cell"]), column_names(columns)
    sheet = read_sheet(
        path, required=[cell, *required, "fastq_1"], optional=optional + FILE_COLUMNS
    )
    sheet[cell] = sheet[cell].map(tidy)  # as in the counts, or its runs would find no cell
    require_filled(sheet, path, [cell, "fastq_1"])
    distinct = sheet.drop(columns=FILE_COLUMNS, errors="ignore").drop_duplicates()
    if len(repeats := distinct[distinct[cell].duplicated()]):
        raise InputError(
            f"{path}, line {repeats.index[0]}: duplicate cells in different embryos or stages: "
            f"{some(repeats[cell])}. Give each cell a name of its own."
        )
    cells = with_roles(distinct.set_axis(pd.Index(distinct[cell], dtype=object)), columns, path)

    runs = pd.DataFrame(
        {"cell": row[cell]} | run
        for line, row in sheet.to_dict("index").items()
        for run in runs_of_row(row, path, line)
    )
    files = pd.concat([runs["fastq_1"], runs["fastq_2"]])
    files = files[files != ""]
    places = files.map(lambda file: file if is_url(file) else str(Path(file).resolve()))
    if len(twice := files[places.duplicated(keep=False).to_numpy()]):
        raise InputError(f"{path} lists these files twice: {some(twice)}. List each once.")
    return cells, runs


def in_batches(runs: pd.DataFrame, *, runs_per_job: int) -> pd.DataFrame:
    """STAR takes single or paired ends, but not both at once.

    A batch is named after its files, so that a change of labels aligns nothing again.
    """
    is_paired = runs["fastq_2"] != ""
    batches = []
    for _, batch in runs.groupby([is_paired, runs.groupby(is_paired).cumcount() // runs_per_job]):
        name = hashlib.sha256(batch[FILE_COLUMNS].to_csv(index=False).encode()).hexdigest()[:10]
        batches.append(batch.assign(batch=name))
    return pd.concat(batches, ignore_index=True)


def describe_runs(runs: pd.DataFrame) -> Iterator[str]:
    several = (runs["cell"].value_counts() > 1).sum()
    yield (
        f"{runs['cell'].nunique():,} cells have {len(runs):,} runs"
        + (f"; the runs of {several:,} cells are summed." if several else ".")
    )
    sizes = [
        size
        for mate in (1, 2)
        for address, size in zip(runs[f"fastq_{mate}"], runs[f"bytes_{mate}"], strict=True)
        if is_url(address)
    ]
    if sizes:
        unknown = f", and {sizes.count('')} of unknown size" if "" in sizes else ""
        gigabytes = sum(int(size) for size in sizes if size) / 1e9
        yield f"The download is {len(sizes):,} FASTQ files of {gigabytes:.3g} GB in all{unknown}."


def plan_runs(
    sheet: Path,
    *,
    columns: Mapping[str, str | None],
    sides: int,
    published: Mapping[str, int],
    runs_per_job: int,
) -> pd.DataFrame:
    """The sheet's runs in batches. Says what they hold, before anything is fetched."""
    cells, runs = read_runs(sheet, columns)
    embryos = embryo_table(cells, sides=sides, path=sheet)
    notes = [*describe_stages(embryos, published=published), *describe_runs(runs)]
    if "mother" not in cells:
        notes.append("The mothers are unknown, so their effect cannot be removed.")
    for note in notes:
        logging.getLogger(__name__).info(note)
    return in_batches(runs, runs_per_job=runs_per_job)


def sheet_of_cells(sheet: Path, *, columns: Mapping[str, str | None]) -> pd.DataFrame:
    """One row per cell, under the config's column names, like any sheet that a user gives."""
    names = {role: name for role, name in columns.items() if name}
    return read_runs(sheet, columns)[0].reset_index(names="cell").rename(columns=names)
