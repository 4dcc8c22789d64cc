"""Fits the embryo-wide, sister and neighbour models, and the one with no interactions."""

import warnings

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.modes.placement import NamedLayout
from embryome.maxent.covariances import average, block_types
from embryome.maxent.model import Model, join_halves
from embryome.maxent.selection import Explanation, explain
from embryome.maxent.terms import Term, family_terms, general_families
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import read_caveat, read_layout, write_tables

# As in the paper's Figure 5. More would make each cell's block too small to see.
MATRIX_PCS = 2


def covariance_table(draws: Floats, type_names: list[str]) -> pd.DataFrame:
    block, pc_a, pc_b = np.indices(draws.shape[1:]).reshape(3, -1)
    first, second = (np.array(type_names)[types[block]] for types in block_types(len(type_names)))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # blocks never seen
        low, high = np.nanquantile(draws.reshape(len(draws), -1), [0.25, 0.75], axis=0)
    return pd.DataFrame(
        {
            "kind": np.where(block < len(type_names), "within a cell", "between cells"),
            "type_a": first,
            "type_b": second,
            "pc_a": pc_a + 1,
            "pc_b": pc_b + 1,
            "measured": average(draws).ravel(),
            "low": low,
            "high": high,
        }
    )


def matrix_table(result: Explanation, named: NamedLayout) -> pd.DataFrame:
    """J and its inverse, on the first PCs."""
    parameters, n_pcs = result.fit.parameters, named.layout.n_pcs
    coupling = join_halves(result.model.halves(parameters))
    covariance = join_halves(result.model.inverses(parameters))
    shown = np.flatnonzero(np.arange(len(coupling)) % n_pcs < MATRIX_PCS)
    rows, columns = (index.ravel() for index in np.meshgrid(shown, shown, indexing="ij"))
    cells, table = named.whole_embryo(), {}
    for end, index in {"a": rows, "b": columns}.items():
        table[f"cell_{end}"] = cells.blastomere.to_numpy()[index // n_pcs]
        table[f"side_{end}"] = cells.side.to_numpy()[index // n_pcs]
        table[f"pc_{end}"] = index % n_pcs + 1
    values = {"coupling": coupling[rows, columns], "covariance": covariance[rows, columns]}
    return pd.DataFrame(table | values)


def run(job: Job) -> None:
    named, draws = read_layout(job), np.load(job.input["draws"])
    layout, target = named.layout, average(draws)
    terms: dict[str, list[Term]] = {"none": []}
    terms |= {name: family_terms(name, layout.n_pcs) for name in general_families(layout)}
    results = {name: explain(Model.with_terms(layout, own), target) for name, own in terms.items()}

    measured = covariance_table(draws, list(named.type_names))
    compared = [
        measured.assign(hypothesis=name, predicted=result.covariances.ravel())
        for name, result in results.items()
    ]
    scores = pd.DataFrame(
        [
            (name, len(terms[name]), result.eta, result.eta_between, result.fit.converged)
            for name, result in results.items()
        ],
        columns=["hypothesis", "terms", "eta", "eta_between", "converged"],
    )
    most_spatial = list(results)[-1]
    write_tables(
        job,
        scores=scores.assign(caveat=read_caveat(job)),
        covariances=pd.concat(compared).dropna(subset=["measured", "predicted"]),
        matrices=matrix_table(results[most_spatial], named).assign(hypothesis=most_spatial),
    )
