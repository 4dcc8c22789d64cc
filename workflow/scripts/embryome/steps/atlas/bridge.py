"""Finds the domains that vary together from embryo to embryo, and their collective modes."""

from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.atlas.latent import modes as bridge
from embryome.atlas.latent.domain_pairs import PairTests, pair_freedom
from embryome.atlas.latent.embryo_domains import ELSEWHERE, USED, Units, find_units
from embryome.errors import InputError
from embryome.maxent.modes import collective_modes, profile_overlap
from embryome.maxent.selection import Explanation
from embryome.maxent.shuffles import ACROSS, calibrated_tests, shuffle_tests
from embryome.maxent.terms import Term, name_terms
from embryome.replicates import has_embryos
from embryome.steps.job import Job
from embryome.store.embeddings import read_kept_embeddings
from embryome.tables import write_table

SPECTRUM_LENGTH = 20
NO_REPLICATES = "it compares embryos, and none is recorded"
COLUMNS = {
    "spectrum": "rank singular_value permuted threshold",
    "tests": "test reference delta p",
    "pairs": "domain_a domain_b freedom information strength p reported pc_a pc_b correlation",
    "terms": "rank term steadiness kept allowed coupling",
    "modes": "mode share uniform tied domain pc value",
}
Rows = list[tuple[Any, ...]]


def collective_tests(
    units: Units, latent: bridge.Latent, settings: dict[str, Any], rng: np.random.Generator
) -> Rows:
    # Taking out means is linear, so the PCs can come first.
    data = latent.scores, units.cells, units.remove_means, np.eye(len(latent.components))
    results = {
        "shuffled": shuffle_tests(*data, shuffles=settings["shuffles"], rng=rng),
        "calibrated": calibrated_tests(*data, replicates=settings["replicates"], rng=rng),
    }
    return [
        (test, reference, result.observed, result.p)
        for reference, tests in results.items()
        for test, result in tests.items()
    ]


def pair_rows(units: Units, tests: PairTests, alpha: float) -> Rows:
    """The strongest first. Those with too few embryos for a test come last."""
    freedom, names, rows = pair_freedom(units), units.domains, []
    for index in np.argsort(-tests.strengths, kind="stable"):
        (a, b), block = tests.pairs[index], tests.correlations[index]
        i, j = tests.leading_term(index).pcs
        found = tests.information, tests.strengths, tests.p, tests.reported(alpha)
        ends = names[a], names[b], freedom.pop((a, b))
        rows.append((*ends, *(values[index] for values in found), i + 1, j + 1, block[i, j]))
    untested = (*[np.nan] * 3, False, *[np.nan] * 3)
    return rows + [(names[a], names[b], free, *untested) for (a, b), free in freedom.items()]


def term_rows(
    units: Units,
    search: bridge.Search,
    reported: list[Term],
    result: Explanation,
    chosen: Ints,
) -> Rows:
    couplings = dict(zip(chosen, result.fit.parameters[result.model.n_within :], strict=True))
    ranking, types, rows = search.ranking, np.arange(len(units.domains)), []
    ranks, families = ranking.ranks, {(), *(term.cells for term in reported)}
    for index in dict.fromkeys([*ranking.order, *chosen]):
        term = search.terms[index]
        name, allowed = name_terms([term], units.domains, types), term.cells in families
        scores = ranking.steadiness[index], ranking.kept[index]
        rows.append((ranks[index], name, *scores, allowed, couplings.get(index, np.nan)))
    return rows


def mode_rows(units: Units, result: Explanation, count: int) -> Rows:
    modes = collective_modes(result.model, result.fit.parameters)
    uniform = profile_overlap(modes.patterns, np.ones(len(units.domains)))
    return [
        (mode + 1, modes.shares[mode], uniform[mode], modes.tied[mode], units.domains[d], pc + 1, x)
        for (mode, d, pc), x in np.ndenumerate(modes.patterns[:count])
    ]


def statement(units: Units, tests: PairTests, reported: list[Term]) -> str:
    tested = f"of the {len(tests.pairs)} pairs of domains tested"
    if not reported:
        return f"None {tested} varies together by more than a batch effect would give."
    names = "; ".join(" with ".join(units.domains[end] for end in term.cells) for term in reported)
    verb = "varies" if len(reported) == 1 else "vary"
    return f"Beyond a batch effect, {len(reported)} {tested} {verb} together: {names}."


def analyse(job: Job, units: Units, embeddings: Floats) -> tuple[dict[str, Rows], dict[str, Any]]:
    settings, rngs = job.settings["bridge"], job.rng().spawn(4)
    alpha, replicates = settings["alpha"], settings["replicates"]
    latent = bridge.decompose(
        units, embeddings, most_pcs=settings["pcs"], permutations=settings["shuffles"], rng=rngs[0]
    )
    tests = latent.pair_tests(units, replicates=replicates, rng=rngs[1])
    reported = [tests.leading_term(int(index)) for index in np.flatnonzero(tests.reported(alpha))]
    sizes = {key: settings[key] for key in ("draws", "penalties")}
    search = bridge.rank_terms(latent.scores, units.cells, **sizes, rng=rngs[2])
    result, chosen = bridge.fit_reported(
        search, reported, enough=settings["eta"], largest=settings["largest_model"]
    )

    spectra = zip(latent.singular_values[:SPECTRUM_LENGTH], latent.null.spectrum, strict=False)
    rows = {
        "spectrum": [(rank, *pair, latent.null.threshold) for rank, pair in enumerate(spectra, 1)],
        "tests": collective_tests(units, latent, settings, rngs[3]),
        "pairs": pair_rows(units, tests, alpha),
        "terms": term_rows(units, search, reported, result, chosen),
        "modes": mode_rows(units, result, settings["modes"]),
    }
    return rows, {
        "above_null": latent.above_null,
        "pcs": len(latent.components),
        "p": next(row[-1] for row in rows["tests"] if row[:2] == (ACROSS, "calibrated")),
        "threshold": tests.threshold(alpha),
        "reported": len(reported),
        "terms": len(chosen),
        "eta": result.eta,
        "eta_between": result.eta_between,
        "statement": statement(units, tests, reported),
    }


def run(job: Job) -> None:
    settings = job.settings["bridge"]
    if 1 / (1 + settings["replicates"]) > settings["alpha"]:
        raise InputError("bridge.replicates is too low for any p to reach bridge.alpha.")
    labels, embeddings = read_kept_embeddings(job.input["embeddings"])
    table, units = find_units(labels, fewest_cells=settings["fewest_cells"])
    summary: dict[str, Any] = {"units": len(table), "used": (table.status == USED).sum()}
    summary |= {"domains": len(units.domains), "alpha": settings["alpha"]}
    problem = bridge.obstacle(units, embeddings) if has_embryos(labels) else NO_REPLICATES
    if problem:
        rows: dict[str, Rows] = {}
        found: dict[str, Any] = {"pcs": 0, "statement": f"Not analysed: {problem}."}
    else:
        rows, found = analyse(job, units, embeddings)
    if has_embryos(labels) and (table["status"] == ELSEWHERE).any():
        found["statement"] += " An embryo that spans time points is used at one of them."
    write_table(table, job.output["units"])
    write_table(pd.DataFrame([summary | found]), job.output["summary"])
    for name, columns in COLUMNS.items():
        write_table(pd.DataFrame(rows.get(name, []), columns=columns.split()), job.output[name])
    job.tell(f"Modes in the latent space. {found['statement']}")
