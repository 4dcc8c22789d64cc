"""Checks the stages, blastomeres and genes in a lineage's settings against its data."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.cell_sheet import lookalike_notes
from embryome.inputs.lineage_cells import (
    describe_stages,
    embryo_table,
    read_lineage_cells,
    require_room,
)
from embryome.inputs.lineage_counts import open_lineage
from embryome.inputs.markers import read_markers, read_type_names
from embryome.inputs.messages import some
from embryome.lineage.geometry import Geometry, require_blastomeres
from embryome.lineage.types.naming import find_marker

# Below this, no split of the cells and no variation between embryos can be tested.
FEWEST_EMBRYOS = 3


def require_stages(stages: Sequence[int], settings: Mapping[str, Any]) -> list[int]:
    """The stages that will be analysed."""
    analysed = [stage for stage in stages if stage > settings["reference_stage"]]
    if (chosen := settings["modes"]["stage"]) is not None and chosen not in analysed:
        raise InputError(f"Config: `modes.stage` is {chosen}, but must be one of {analysed}.")
    if settings["copies"] == 2 and (odd := [stage for stage in analysed if stage % 2]):
        raise InputError(f"Stage {odd[0]} is odd, so it has no mirror. Set `symmetric: false`.")
    return analysed


def marker_notes(
    stages: Sequence[int],
    relations: pd.DataFrame,
    cells: pd.DataFrame,
    genes: pd.DataFrame | None,
    *,
    markers: Path | None,
    type_names: Path | None,
) -> Iterator[str]:
    """`genes` is None while the reads are yet to be aligned."""
    for stage in map(str, stages):
        if (rows := relations[relations["stage"] == stage]).empty:
            continue
        blastomeres = list(Geometry.from_table(rows, sides=1).blastomeres)
        read_type_names(type_names, stage, blastomeres)
        known = cells[cells["stage"] == int(stage)].get("blastomere", [])
        require_blastomeres(filter(None, known), blastomeres, stage, "`columns.blastomere`")
        listed = read_markers(markers, stage, blastomeres)
        if genes is None:
            continue
        names = zip(listed["gene"], listed["name"], strict=True)
        if absent := [
            gene for gene, name in names if find_marker([gene, *name.split()], genes) is None
        ]:
            yield (
                f"Stage {stage}: {len(absent)} of {len(listed)} markers are not in the counts, "
                f"whose genes have names such as {genes.index[0]!r}: {some(absent)}."
            )


def validate_lineage(
    path: Path | None,
    settings: Mapping[str, Any],
    *,
    cells: Path | None,
    relations: pd.DataFrame,
    dataset: str,
    markers: Path | None = None,
    type_names: Path | None = None,
    gene_table: Path | None = None,
) -> pd.DataFrame:
    """Raises at the first fault, or else returns the notes.

    `path` has the counts, and is None while the reads are yet to be aligned.
    """
    if (origin := cells or path) is None:
        raise InputError("Give the counts, a sheet of cells, or both.")
    if path:
        counts, listed, embryos = open_lineage(path, settings, sheet=cells, gene_table=gene_table)
        changes, genes = counts.notes, counts.genes
    else:
        listed = read_lineage_cells(settings["columns"], counts=origin, sheet=origin)
        embryos = embryo_table(listed, sides=settings["sides"], path=origin)
        changes, genes = [], None
    require_room(listed, copies=settings["copies"], path=origin)
    notes = describe_stages(embryos, published=settings["published"]["embryos"])
    if embryos.groupby("stage").size().max() < FEWEST_EMBRYOS:
        raise InputError(
            f"{origin} has too few embryos: at least one "
            f"stage needs {FEWEST_EMBRYOS}. {' '.join(notes)} Check the embryo column, or add "
            f"embryos. results/{dataset}/counts.h5ad builds without them."
        )
    stages = require_stages(sorted(set(embryos["stage"])), settings)
    doubts = list(lookalike_notes(embryos))
    doubts += marker_notes(stages, relations, listed, genes, markers=markers, type_names=type_names)
    # With reads, the stages were described when the runs were listed.
    for note in notes + doubts if path else doubts:
        logging.getLogger(__name__).info(note)
    return pd.DataFrame({"note": changes + notes + doubts})
