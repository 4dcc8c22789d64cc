"""The tables that the analysis of the latent space reports."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.atlas.latent.couplings import RankedTerms
from embryome.atlas.latent.domain_pairs import PairTests, pair_freedom
from embryome.atlas.latent.embryo_domains import Units
from embryome.atlas.latent.space import LatentSpace
from embryome.maxent.modes import collective_modes, profile_overlap
from embryome.maxent.selection import Explanation
from embryome.maxent.terms import Term, name_terms

SPECTRUM_LENGTH = 20
COLUMNS = {
    "spectrum": "rank singular_value permuted threshold",
    "tests": "test reference delta p",
    "pairs": "domain_a domain_b freedom information strength p reported pc_a pc_b correlation",
    "terms": "rank term steadiness kept allowed coupling",
    "modes": "mode share uniform tied domain pc value",
}


def labelled(name: str, rows: Iterable[tuple[Any, ...]] = ()) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS[name].split())


def spectrum_table(space: LatentSpace) -> pd.DataFrame:
    spectra = zip(space.singular_values[:SPECTRUM_LENGTH], space.null.spectrum, strict=False)
    rows = [(rank, *pair, space.null.threshold) for rank, pair in enumerate(spectra, 1)]
    return labelled("spectrum", rows)


def pair_table(units: Units, tests: PairTests, alpha: float) -> pd.DataFrame:
    """The strongest first. Those with too few embryos for a test come last."""
    freedom, names, rows = pair_freedom(units), units.domains, []
    for index in np.argsort(-tests.strengths, kind="stable"):
        (a, b), block = tests.pairs[index], tests.correlations[index]
        i, j = tests.leading_term(index).pcs
        found = tests.information, tests.strengths, tests.p, tests.reported(alpha)
        ends = names[a], names[b], freedom.pop((a, b))
        rows.append((*ends, *(values[index] for values in found), i + 1, j + 1, block[i, j]))
    untested = (*[np.nan] * 3, False, *[np.nan] * 3)
    rows += [(names[a], names[b], free, *untested) for (a, b), free in freedom.items()]
    return labelled("pairs", rows)


def term_table(
    units: Units, search: RankedTerms, reported: list[Term], result: Explanation, chosen: Ints
) -> pd.DataFrame:
    couplings = dict(zip(chosen, result.fit.parameters[result.model.n_within :], strict=True))
    ranking, types, rows = search.ranking, np.arange(len(units.domains)), []
    ranks, families = ranking.ranks, {(), *(term.cells for term in reported)}
    for index in dict.fromkeys([*ranking.order, *chosen]):
        term = search.terms[index]
        name, allowed = name_terms([term], units.domains, types), term.cells in families
        scores = ranking.steadiness[index], ranking.kept[index]
        rows.append((ranks[index], name, *scores, allowed, couplings.get(index, np.nan)))
    return labelled("terms", rows)


def mode_table(units: Units, result: Explanation, count: int) -> pd.DataFrame:
    modes = collective_modes(result.model, result.fit.parameters)
    uniform = profile_overlap(modes.patterns, np.ones(len(units.domains)))
    rows = [
        (mode + 1, modes.shares[mode], uniform[mode], modes.tied[mode], units.domains[d], pc + 1, x)
        for (mode, d, pc), x in np.ndenumerate(modes.patterns[:count])
    ]
    return labelled("modes", rows)


def statement(units: Units, tests: PairTests, reported: list[Term]) -> str:
    tested = f"of the {len(tests.pairs)} pairs of domains tested"
    if not reported:
        return f"None {tested} varies together by more than a batch effect would give."
    names = "; ".join(" with ".join(units.domains[end] for end in term.cells) for term in reported)
    verb = "varies" if len(reported) == 1 else "vary"
    return f"Beyond a batch effect, {len(reported)} {tested} {verb} together: {names}."
