"""Names one stage's cell types, as far as the markers, the sizes and the user's table allow."""

from pathlib import Path

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.errors import InputError
from embryome.inputs.markers import read_markers, read_type_names
from embryome.lineage.geometry import Geometry
from embryome.lineage.types.gene_classes import type_means, within_type_variance
from embryome.lineage.types.naming import Placement, find_gene, marker_levels, place_types
from embryome.steps.job import Job
from embryome.steps.lineage.stage_files import TypedCells, read_typed_cells
from embryome.tables import read_table, write_table

TOP_GENES = 8
NAME_COLUMNS = ["cell_type", "blastomere", "candidates", "high_genes", "example_cell"]
EVIDENCE_COLUMNS = ["gene", "name", "expected_in", "cell_type", "expression", "level", "note"]


def read_fixed(
    path: Path | None, stage: str, blastomeres: list[str], typed: TypedCells, sizes: Ints
) -> dict[int, int]:
    """The type that the user gives each blastomere."""
    rows = read_type_names(path, stage, blastomeres)
    type_of = dict(zip(typed.cells.cell, typed.cells.cell_type, strict=True))
    again = "If the data or the settings have changed, fill in a new table."
    for name, group in rows.groupby("cell_type"):
        where = f"{path}: at stage {stage},"
        if name not in typed.types:
            raise InputError(f"{where} no type is {name!r}. They are {', '.join(typed.types)}.")
        if len(group) > (size := sizes[typed.types.index(name)]):
            raise InputError(f"{where} {name} has {size} blastomeres, not {len(group)}. {again}")
        if moved := [cell for cell in group.example_cell if cell and type_of.get(cell) != name]:
            raise InputError(f"{where} the cell {moved[0]} is no longer in {name}. {again}")
    pairs = zip(rows.blastomere, rows.cell_type, strict=True)
    return {blastomeres.index(cell): typed.types.index(name) for cell, name in pairs}


def evidence_table(
    markers: pd.DataFrame, types: list[str], means: Floats, levels: Floats, placement: Placement
) -> pd.DataFrame:
    rows = []
    for column, (gene, name, high_in, verified) in enumerate(markers.itertuples(index=False)):
        for row, cell_type in enumerate(types):
            mean, level = means[row, column], levels[row, column]
            notes = {
                "not in the data": np.isnan(mean),
                "does not differ between types": np.isnan(level) and not np.isnan(mean),
                "contradicts the best placement": placement.contradictions[row, column],
                "unverified marker": not verified,
            }
            note = "; ".join(text for text, holds in notes.items() if holds)
            rows.append((gene, name, " ".join(high_in), cell_type, mean, level, note))
    return pd.DataFrame(rows, columns=EVIDENCE_COLUMNS)


def names_table(
    typed: TypedCells, sizes: Ints, blastomeres: list[str], placement: Placement
) -> pd.DataFrame:
    """A row for each place in each type. Those that are still open have no blastomere."""
    names, means, rows = np.array(blastomeres), type_means(typed.expression, typed.labels), []
    # Standardised, so that the genes to look up are the type's own and not merely noisy.
    spreads = np.sqrt(within_type_variance(typed.expression, typed.labels) + 0.1)
    for label, cell_type in enumerate(typed.types):
        settled = list(names[placement.types == label])
        candidates = " ".join(names[placement.possible[:, label] & (placement.types < 0)])
        cells = typed.cells[typed.labels == label]
        example = cells.cell[cells.confidence.idxmax()]
        leading = np.argsort((means.mean(axis=0) - means[label]) / spreads)[:TOP_GENES]
        high = " ".join(typed.genes.index[leading]) if len(means) > 1 else ""
        for name in settled + [""] * (sizes[label] - len(settled)):
            rows.append((cell_type, name, "" if name else candidates, high, example))
    return pd.DataFrame(rows, columns=NAME_COLUMNS)


def run(job: Job) -> None:
    stage = job.wildcards["stage"]
    typed = read_typed_cells(job.input["expression"], job.input["cell_types"])
    blastomeres = list(Geometry.from_table(read_table(job.input["geometry"]), sides=1).blastomeres)
    if not blastomeres:  # nothing is known of this stage's shape
        write_table(pd.DataFrame(columns=["stage", *NAME_COLUMNS]), job.output["names"])
        write_table(pd.DataFrame(columns=EVIDENCE_COLUMNS), job.output["evidence"])
        return
    sizes = read_table(job.input["tree"]).set_index("node").blastomeres[typed.types].to_numpy()
    markers = read_markers(job.input.get("markers"), stage, blastomeres)
    fixed = read_fixed(job.input.get("type_names"), stage, blastomeres, typed, sizes)

    genes, values = list(typed.genes.index), np.full((len(typed.cells), len(markers)), np.nan)
    is_high = np.zeros((len(blastomeres), len(markers)), bool)
    for column, (gene, name, high_in, _) in enumerate(markers.itertuples(index=False)):
        is_high[:, column] = np.isin(blastomeres, high_in)
        if (index := find_gene([gene, *name.split()], genes)) is not None:
            values[:, column] = typed.expression[:, index]
    means = type_means(values, typed.labels)
    levels = marker_levels(means, np.sqrt(within_type_variance(values, typed.labels)))
    placement = place_types(is_high, levels, sizes, fixed=fixed)

    names = names_table(typed, sizes, blastomeres, placement)
    names.insert(0, "stage", stage)
    write_table(names, job.output["names"])
    evidence = evidence_table(markers, typed.types, means, levels, placement)
    write_table(evidence, job.output["evidence"])
    is_used, is_open = ~np.isnan(levels[0]), placement.types < 0
    if is_open.any():
        job.tell(
            f"Stage {stage}: {is_open.sum()} of {len(blastomeres)} blastomeres have no certain "
            f"type ({is_used.sum()} of {len(markers)} markers tell types apart), so what needs "
            f"positions is left out. See {job.output['evidence']}, fill in a copy of "
            f"{job.output['names']}, and give it as `type_names`."
        )
    elif placement.contradictions.any():
        job.tell(f"Stage {stage}: markers contradict the names. See {job.output['evidence']}.")
    elif len(fixed) < len(blastomeres) and not markers.verified[is_used].all():
        job.tell(
            f"Stage {stage}: unverified markers named the types. See {job.output['evidence']}."
        )
