"""Collective modes in the model's latent space, by the methods for embryos of known lineage."""

import logging
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.atlas.latent import tables
from embryome.atlas.latent.couplings import fit_reported, rank_terms
from embryome.atlas.latent.embryo_domains import ELSEWHERE, USED, Units, find_units
from embryome.atlas.latent.space import LatentSpace, decompose, obstacle
from embryome.maxent.shuffles import ACROSS, calibrated_tests, shuffle_tests
from embryome.replicates import has_embryos
from embryome.streams import stream

log = logging.getLogger(__name__)

NO_REPLICATES = "it compares embryos, and none is recorded"


class LatentModes(NamedTuple):
    summary: pd.DataFrame  # a single row, whose `statement` says what was found
    units: pd.DataFrame
    spectrum: pd.DataFrame
    tests: pd.DataFrame
    pairs: pd.DataFrame
    terms: pd.DataFrame
    modes: pd.DataFrame


def collective_tests(
    units: Units, space: LatentSpace, *, shuffles: int, replicates: int, rng: np.random.Generator
) -> pd.DataFrame:
    # Taking out means is linear, so the PCs can come first.
    data = space.scores, units.cells, units.remove_means, np.eye(len(space.components))
    results = {
        "shuffled": shuffle_tests(*data, shuffles=shuffles, rng=rng),
        "calibrated": calibrated_tests(*data, replicates=replicates, rng=rng),
    }
    rows = [
        (test, reference, result.observed, result.p)
        for reference, tests in results.items()
        for test, result in tests.items()
    ]
    return tables.labelled("tests", rows)


def summary_row(
    unit_table: pd.DataFrame, units: Units, statement: str, found: dict[str, Any]
) -> pd.DataFrame:
    if has_embryos(unit_table) and (unit_table["status"] == ELSEWHERE).any():
        statement += " An embryo that spans time points is used at one of them."
    log.info(f"Modes in the latent space. {statement}")
    used = (unit_table["status"] == USED).sum()
    sizes = {"units": len(unit_table), "used": used, "domains": len(units.domains)}
    return pd.DataFrame([sizes | found | {"statement": statement}])


def latent_modes(
    embeddings: Floats,
    cells: pd.DataFrame,
    *,
    fewest_cells: int,
    pcs: int,
    shuffles: int,
    replicates: int,
    alpha: float,
    draws: int,
    penalties: int,
    eta: float,
    largest_model: int,
    modes: int,
    seed: int,
) -> LatentModes:
    """The domains that vary together from embryo to embryo, and their collective modes.

    `cells` has each cell's `time`, `embryo` and `domain`. Where an atlas cannot be analysed, the
    summary says why, and the tables of results are empty.
    """
    unit_table, units = find_units(cells, fewest_cells=fewest_cells)
    if problem := obstacle(units, embeddings) if has_embryos(cells) else NO_REPLICATES:
        statement = f"Not analysed: {problem}."
        summary = summary_row(unit_table, units, statement, {"alpha": alpha, "pcs": 0})
        return LatentModes(summary, unit_table, *map(tables.labelled, tables.COLUMNS))

    for_space, for_pairs, for_terms, for_signal = stream(seed, "atlas.bridge").spawn(4)
    space = decompose(units, embeddings, most_pcs=pcs, permutations=shuffles, rng=for_space)
    signal = collective_tests(
        units, space, shuffles=shuffles, replicates=replicates, rng=for_signal
    )
    pairs = space.pair_tests(units, replicates=replicates, rng=for_pairs)
    reported = [pairs.leading_term(int(index)) for index in np.flatnonzero(pairs.reported(alpha))]
    search = rank_terms(space.scores, units.cells, draws=draws, penalties=penalties, rng=for_terms)
    fitted, chosen = fit_reported(search, reported, enough=eta, largest=largest_model)
    found = {
        "alpha": alpha,
        "above_null": space.above_null,
        "pcs": len(space.components),
        "p": signal.set_index(["test", "reference"])["p"][ACROSS, "calibrated"],
        "threshold": pairs.threshold(alpha),
        "reported": len(reported),
        "terms": len(chosen),
        "eta": fitted.eta,
        "eta_between": fitted.eta_between,
    }
    return LatentModes(
        summary_row(unit_table, units, tables.statement(units, pairs, reported), found),
        unit_table,
        tables.spectrum_table(space),
        signal,
        tables.pair_table(units, pairs, alpha),
        tables.term_table(units, search, reported, fitted, chosen),
        tables.mode_table(units, fitted, modes),
    )
