"""Reads a user's table of interactions as a model to simulate."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embryome.errors import InputError
from embryome.inputs.messages import suggest
from embryome.inputs.sheets import read_sheet, require_filled
from embryome.inputs.table_numbers import stage_numbers
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.power import Truth
from embryome.maxent.model import Model
from embryome.maxent.terms import DIRECTED, MIDLINE, Term, candidate_terms, general_families

REQUIRED = ["stage", "family", "pc_a", "pc_b", "partial_correlation"]
MOST_PCS = 12


def parse_row(row: Any, named: NamedLayout, n_pcs: int, where: str) -> tuple[Term, float]:
    """The term is turned as the candidates are: the earlier cell, or else PC, comes first."""
    families = [*general_families(named.layout), MIDLINE, DIRECTED]
    if row.family not in families:
        raise InputError(f"{where}: no family is {row.family!r}. {suggest(row.family, families)}")
    names = [row.cell_a, row.cell_b][: {MIDLINE: 1, DIRECTED: 2}.get(row.family, 0)]
    for name in names:
        if name not in named.cell_names:
            raise InputError(f"{where}: no cell is {name!r}. {suggest(name, named.cell_names)}")
    if not {row.pc_a, row.pc_b} <= {str(pc + 1) for pc in range(n_pcs)}:
        raise InputError(f"{where}: pc_a and pc_b must be whole numbers from 1 to {n_pcs}.")
    try:
        strength = float(row.partial_correlation)
    except ValueError:
        strength = np.nan
    if not 0 < abs(strength) < 1:
        raise InputError(f"{where}: partial_correlation must be between -1 and 1, and not 0.")
    cells, i, j = tuple(map(named.cell_names.index, names)), int(row.pc_a) - 1, int(row.pc_b) - 1
    is_turned = cells[0] > cells[1] if row.family == DIRECTED else i > j
    term = Term(row.family, cells[::-1], (j, i)) if is_turned else Term(row.family, cells, (i, j))
    return term, strength


def read_given_model(
    path: Path, stage: str, named: NamedLayout, variances: Sequence[float] | None
) -> Truth:
    sheet = read_sheet(path, required=REQUIRED, optional=["cell_a", "cell_b"])
    require_filled(sheet, path, REQUIRED)
    sheet = sheet[stage_numbers(sheet.stage, path) == int(stage)]
    sheet = sheet.reindex(columns=[*REQUIRED, "cell_a", "cell_b"]).fillna("")
    if sheet.empty:
        raise InputError(f"{path} has no row whose stage is {stage}. Add some, or ask for another.")
    n_pcs = len(variances) if variances else MOST_PCS
    rows = [parse_row(r, named, n_pcs, f"{path}, line {r.Index}") for r in sheet.itertuples()]
    terms, strengths = zip(*rows, strict=True)
    spreads = np.sqrt(variances or np.ones(1 + max(max(term.pcs) for term in terms)))

    layout = replace(named.layout, n_pcs=len(spreads))
    unused, members = {term: index for index, term in enumerate(candidate_terms(layout))}, []
    for line, term in zip(sheet.index, terms, strict=True):
        if term not in unused:
            raise InputError(
                f"{path}, line {line}: this repeats a term, or joins cells that do not touch. "
                "Remove it."
            )
        members.append(np.array([unused.pop(term)]))
    model = Model.with_terms(layout, terms)
    values = -np.array(strengths) / [spreads[list(term.pcs)].prod() for term in terms]
    parameters = model.pack(np.array([np.diag(spreads**-2.0)] * layout.n_types), values)
    try:
        model.inverses(parameters)
    except np.linalg.LinAlgError:
        raise InputError(
            f"{path}: together these interactions are too strong for any distribution. "
            "Lower partial_correlation, above all in terms that join many cells."
        ) from None
    return Truth(model, parameters, members)
