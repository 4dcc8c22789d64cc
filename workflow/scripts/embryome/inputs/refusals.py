"""Files that no reader takes: those that are too large, damaged, or in a program's own format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from embryome.errors import InputError
from embryome.inputs.lines import LONGEST_LINE
from embryome.inputs.messages import over_limit

# docs/file-formats.md states these.
LIMITS = {
    "cells": 20_000_000,
    "genes": 2_000_000,
    "values in a dense matrix": 100_000_000_000,
    "values to hold in memory": 2_000_000_000,
    "characters in a line": LONGEST_LINE,
    "lines": 20_000_000,
    "bytes in a sheet or list": 2_000_000_000,
    "bytes in the unpacked workbook": 1_000_000_000,
}
FROM_R = (
    "holds an R object, which only R can open. Export it there, for a Seurat object `x` with "
    "`DropletUtils::write10xCounts('counts', SeuratObject::LayerData(x, assay = 'RNA', layer = "
    "'counts'))` and `write.csv(x[[]], 'cells.csv')`, then set `counts: counts` and `cells: "
    "cells.csv`. For a SingleCellExperiment, use `zellkonverter::writeH5AD(x, 'counts.h5ad', "
    "X_name = 'counts')`."
)
EXPORTS = {
    **dict.fromkeys([".rds", ".rda", ".rdata", ".robj", ".qs", ".qs2"], FROM_R),
    ".h5seurat": f"{FROM_R} Load an h5Seurat file with `x <- SeuratDisk::LoadH5Seurat(file)`.",
    ".h5mu": "holds several assays. Export one: `mudata.read_h5mu(file)['rna'].write_h5ad(...)`.",
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "is not read. Save it as xlsx or CSV."),
}


def require_within(path: Path, what: str, size: float) -> None:
    if size > LIMITS[what]:
        raise InputError(over_limit(path, what, LIMITS[what]))


def require_shape_within(path: Path, *, cells: int, genes: int, is_dense: bool = False) -> None:
    require_within(path, "cells", cells)
    require_within(path, "genes", genes)
    if is_dense:
        require_within(path, "values in a dense matrix", int(cells) * int(genes))


def require_open_format(path: Path) -> None:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in EXPORTS:
        raise InputError(f"{path} {EXPORTS[suffix]}")


@contextmanager
def damage_reported(path: Path) -> Iterator[None]:
    """The libraries that open files raise errors of any class for a damaged one."""
    try:
        yield
    except InputError:
        raise
    except MemoryError:
        raise InputError(
            f"{path} does not fit in memory. Ask for more, or save it as an h5ad with CSR counts."
        ) from None
    except Exception as error:
        raise InputError(
            f"{path} is damaged or incomplete: {str(error).rstrip('.') or type(error).__name__}. "
            "Copy or export it again."
        ) from error
