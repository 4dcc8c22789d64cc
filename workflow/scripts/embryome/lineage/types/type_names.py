"""Names one stage's cell types, as far as the markers, the sizes and the user's table allow."""

import logging
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from embryome.arrays import Bools, Floats, Ints
from embryome.errors import InputError
from embryome.lineage.geometry import require_blastomeres
from embryome.lineage.types.differential import type_means, within_type_variance
from embryome.lineage.types.naming import Placement, find_marker, marker_levels, place_types
from embryome.lineage.types.pooling import provisional_pools
from embryome.lineage.types.typed_cells import TypedCells

TOP_GENES = 8
NAME_COLUMNS = ["cell_type", "blastomere", "candidates", "high_genes", "example_cell"]
EVIDENCE_COLUMNS = ["gene", "name", "expected_in", "cell_type", "expression", "level", "note"]


@dataclass(frozen=True)
class NameClues:
    """What is known of one stage's blastomeres. A stage of unknown shape has none."""

    blastomeres: list[str]
    markers: pd.DataFrame  # gene, name, high_in, verified
    given: pd.DataFrame  # blastomere, cell_type, example_cell
    given_in: str  # where the user wrote those, for messages


def fixed_types(clues: NameClues, typed: TypedCells, sizes: Ints, stage: int) -> dict[int, int]:
    """The type that the user gives each blastomere."""
    type_of = dict(zip(typed.cells.cell, typed.cells.cell_type, strict=True))
    where = f"{clues.given_in}: at stage {stage},"
    again = "If the data or the settings have changed, fill in a new table."
    for name, group in clues.given.groupby("cell_type"):
        if name not in typed.types:
            raise InputError(f"{where} no type is {name!r}. They are {', '.join(typed.types)}.")
        if len(group) > (size := sizes[typed.types.index(name)]):
            raise InputError(f"{where} {name} has {size} blastomeres, not {len(group)}. {again}")
        if moved := [cell for cell in group.example_cell if cell and type_of.get(cell) != name]:
            raise InputError(f"{where} the cell {moved[0]} is no longer in {name}. {again}")
    pairs = zip(clues.given.blastomere, clues.given.cell_type, strict=True)
    return {clues.blastomeres.index(cell): typed.types.index(name) for cell, name in pairs}


def with_known_blastomeres(clues: NameClues, typed: TypedCells, stage: int) -> NameClues:
    """A cell whose blastomere is known overrules the table of names."""
    known = typed.cells.loc[typed.cells.blastomere != "", ["blastomere", "cell_type"]]
    if known.empty:
        return clues
    require_blastomeres(known.blastomere, clues.blastomeres, stage, "`columns.blastomere`")
    others = clues.given[~clues.given.blastomere.isin(known.blastomere)]
    return replace(
        clues, given=pd.concat([known.drop_duplicates().assign(example_cell=""), others])
    )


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


def naming_doubt(placement: Placement, clues: NameClues, is_used: Bools, stage: int) -> str:
    see, is_open = f"See stage{stage}/marker_evidence.tsv", placement.types < 0
    if is_open.any():
        return (
            f"{is_open.sum()} of {len(is_open)} blastomeres have no certain type ({is_used.sum()} "
            f"of {len(is_used)} markers tell types apart), so what needs positions is left out. "
            f"{see}, fill in a copy of stage{stage}/type_names.tsv, and give it as `type_names`."
        )
    if placement.contradictions.any():
        return f"markers contradict the names. {see}."
    if len(clues.given) < len(is_open) and not clues.markers.verified[is_used].all():
        return f"unverified markers named the types. {see}."
    return ""


def marked_placement(
    typed: TypedCells, sizes: pd.Series, clues: NameClues, stage: int
) -> tuple[Placement, Floats, Floats]:
    """With each marker's mean and level in each type."""
    values = np.full((len(typed.cells), len(clues.markers)), np.nan)
    is_high = np.zeros((len(clues.blastomeres), len(clues.markers)), bool)
    for column, (gene, name, high_in, _) in enumerate(clues.markers.itertuples(index=False)):
        is_high[:, column] = np.isin(clues.blastomeres, high_in)
        if (index := find_marker([gene, *name.split()], typed.genes)) is not None:
            values[:, column] = typed.expression[:, index]
    means, counts = type_means(values, typed.labels), sizes.to_numpy()
    levels = marker_levels(means, np.sqrt(within_type_variance(values, typed.labels)))
    fixed = fixed_types(clues, typed, counts, stage)
    return place_types(is_high, levels, counts, fixed=fixed), means, levels


def name_types(
    typed: TypedCells, tree: pd.DataFrame, clues: NameClues, *, stage: int
) -> dict[str, pd.DataFrame]:
    """Each type's `names`, the markers' `evidence`, and the `placement` of types on blastomeres.

    A blastomere that is still open has a blank type. In the placement, a type that is `pooled_as`
    another has that name.
    """
    blastomeres, markers = clues.blastomeres, clues.markers
    if not blastomeres:
        return {
            "names": pd.DataFrame(columns=["stage", *NAME_COLUMNS, "pooled_as"]),
            "evidence": pd.DataFrame(columns=EVIDENCE_COLUMNS),
            "placement": pd.DataFrame(columns=["blastomere", "cell_type"]),
        }
    clues = with_known_blastomeres(clues, typed, stage)
    sizes = tree.set_index("node").blastomeres.reindex(typed.types, fill_value=1)
    placement, means, levels = marked_placement(typed, sizes, clues, stage)
    evidence = evidence_table(markers, typed.types, means, levels, placement)
    names = names_table(typed, sizes.to_numpy(), blastomeres, placement).assign(pooled_as="")
    names.insert(0, "stage", stage)

    if clues.given.empty and (
        pools := provisional_pools(tree, {*names.cell_type[names.blastomere == ""]})
    ):
        fewer = typed.pooled(pools)
        pooled_sizes = sizes.rename(pools).groupby(level=0).sum()[fewer.types]
        if ((again := marked_placement(fewer, pooled_sizes, clues, stage)[0]).types >= 0).all():
            typed, placement = fewer, again
            names["pooled_as"] = names.cell_type.map(pools).fillna("")
            logging.getLogger(__name__).info(
                f"Stage {stage}: no marker tells some provisional types apart, so the models "
                f"pool them, as {' and '.join(dict.fromkeys(pools.values()))}."
            )
    if doubt := naming_doubt(placement, clues, ~np.isnan(levels[0]), stage):
        logging.getLogger(__name__).info(f"Stage {stage}: {doubt}")
    types = [typed.types[label] if label >= 0 else "" for label in placement.types]
    return {
        "names": names,
        "evidence": evidence,
        "placement": pd.DataFrame({"blastomere": blastomeres, "cell_type": types}),
    }
