"""Checks the stages, blastomeres and genes in a lineage's settings against its data."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from embryome.errors import InputError
from embryome.inputs.markers import read_markers, read_type_names
from embryome.inputs.messages import some
from embryome.lineage.geometry import Geometry
from embryome.lineage.types.naming import find_gene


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
    genes: Sequence[str] | None,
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
        listed = read_markers(markers, stage, blastomeres)
        if genes is None:
            continue
        names = zip(listed["gene"], listed["name"], strict=True)
        if absent := [
            gene for gene, name in names if find_gene([gene, *name.split()], genes) is None
        ]:
            yield (
                f"Stage {stage}: {len(absent)} of {len(listed)} markers are not in the counts, "
                f"whose genes have names such as {genes[0]!r}: {some(absent)}."
            )
