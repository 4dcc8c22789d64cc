"""The tables of `knockout`, which removes each gene alone, and of `mask.genes`, all together."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Bools
from embryome.atlas.perturbation.chosen_genes import tokens_to_mask
from embryome.atlas.perturbation.knockouts import CellGroup, Knockout
from embryome.atlas.perturbation.removal import GeneRemoval
from embryome.atlas.perturbation.significance import MIN_CONTROLS
from embryome.atlas.perturbation.threshold import FDR, discoveries_first
from embryome.replicates import NOT_RECORDED

log = logging.getLogger(__name__)

CELLS_PER_CELL_TYPE, GENES_PER_CELL_TYPE = 200, 50
ALL_CELLS = "all"
EFFECTS = ["gene", "effect", "low", "high", "fdr", "log2_fold_change"]
SHIFTS = ["stage", "gene", "n_cells", "shift", "control_shift", "excess", *EFFECTS[1:]]
SUMMARY = "knockout level name n_cells n_embryos n_controls down up result readout"


class Screen(NamedTuple):
    stages: pd.DataFrame
    cell_types: pd.DataFrame  # only the leading genes of each
    summary: pd.DataFrame


def cell_group(
    removal: GeneRemoval, cell_table: pd.DataFrame, is_member: Bools, **options: Any
) -> CellGroup:
    tokens, embryos = removal.tokens, cell_table["embryo"].fillna(NOT_RECORDED)
    rows = np.flatnonzero(is_member & tokens.kept & (tokens.counts.getnnz(axis=1) > 0))
    return CellGroup(removal, rows, pd.factorize(embryos)[0], **options)


def result_in_words(found: Knockout) -> str:
    if found.effects.empty:
        return f"Not tested: only {found.n_cells} cell(s) hold it (`mask.min_cells`)."
    if found.n_controls < MIN_CONTROLS:
        return "Not tested: too few genes can serve as controls."
    if discoveries := (found.effects["fdr"] < FDR).sum():
        return f"{discoveries:,} predicted change(s) beat the controls."
    return "Nothing beats the controls."


def stacked(tables: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    filled = [table[list(columns)] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)


def screen(
    removal: GeneRemoval,
    cell_table: pd.DataFrame,
    *,
    genes: Sequence[str],
    stages: Sequence[str],
    cells: int,
    **options: Any,
) -> Screen:
    """Each gene on its own. `cell_table` has `embryo`, and may have `stage` and `cell_type`."""
    listed = tokens_to_mask(genes, removal.tokens.vocabulary)
    stage_of = cell_table["stage"] if stages else pd.Series(ALL_CELLS, cell_table.index)
    type_of = cell_table.get("cell_type", pd.Series(dtype=str))
    groups: Mapping[str, tuple[pd.Series, Sequence[str]]] = {
        "stage": (stage_of, stages or [ALL_CELLS]),
        "cell_type": (type_of, sorted(set(type_of.dropna()) - {""})),
    }
    parts: dict[str, list[list[pd.DataFrame]]] = {level: [[] for _ in genes] for level in groups}
    summary: list[list[tuple[Any, ...]]] = [[] for _ in genes]
    for level, (labels, names) in groups.items():
        options["cells"] = cells if level == "stage" else min(cells, CELLS_PER_CELL_TYPE)
        for name in names:
            group = cell_group(removal, cell_table, (labels == name).to_numpy(bool), **options)
            for at, (gene, token) in enumerate(zip(genes, listed, strict=True)):
                effects, *sizes = found = group.knock_out([token])
                signs = effects.loc[effects["fdr"] < FDR, "effect"]
                tally = (signs < 0).sum(), (signs > 0).sum(), result_in_words(found)
                summary[at].append((gene, level, name, *sizes, *tally, removal.label))
                if level == "cell_type":
                    effects = discoveries_first(effects).head(GENES_PER_CELL_TYPE)
                parts[level][at].append(effects.assign(knockout=gene, **{level: name}))
    by_stage, by_type = (
        stacked([part for own in parts[level] for part in own], ["knockout", level, *EFFECTS])
        for level in groups
    )
    rows = [row for own in summary for row in own]
    return Screen(by_stage, by_type, pd.DataFrame(rows, columns=SUMMARY.split()))


def knock_out_together(
    removal: GeneRemoval,
    cell_table: pd.DataFrame,
    *,
    stage: str,
    genes: Sequence[str],
    **options: Any,
) -> pd.DataFrame:
    """The effects in one stage of `cell_table`, which also has `embryo`."""
    group = cell_group(
        removal, cell_table, (cell_table["stage"] == stage).to_numpy(bool), **options
    )
    found = group.knock_out(tokens_to_mask(genes, removal.tokens.vocabulary).tolist())
    (log.warning if found.effects.empty else log.info)(
        f"{' and '.join(genes)}{f' in {stage}' if stage else ''}: {result_in_words(found)} "
        f"This is a prediction from association, by {removal.label}."
    )
    return found.effects


def gene_shifts(effects: pd.DataFrame, *, stage: str, min_cells: int) -> pd.DataFrame:
    """The effects as sizes without a sign, with what most exceeds the controls first."""
    table = effects[effects["n_cells"] >= min_cells]
    table = table.assign(stage=stage, shift=table["effect"].abs())
    table = table.rename(columns={"control_size": "control_shift"})
    table["excess"] = table["shift"] - table["control_shift"]
    return table[SHIFTS].sort_values("excess", ascending=False, kind="stable", ignore_index=True)
