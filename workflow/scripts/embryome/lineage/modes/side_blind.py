"""The model behind a stage's modes, and the test of whether its two sides oppose each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import stats

from embryome.arrays import Floats
from embryome.lineage.monte_carlo import MOST_BATCHES, is_settled, p_value
from embryome.maxent.arrangements import Embryos, exchangeable
from embryome.maxent.forward import FALSE_TERM, alike_terms, forward_selection, tied_design
from embryome.maxent.gaussian import Gaussian
from embryome.maxent.likelihood import AVERAGED, fit_side_blind
from embryome.maxent.model import join_halves
from embryome.maxent.modes import Modes, principal_modes
from embryome.maxent.patterns import pattern_design, strong_patterns
from embryome.maxent.residuals import REMOVED
from embryome.maxent.terms import (
    SIDE_WIDE,
    Layout,
    Term,
    candidate_terms,
    family_terms,
    general_families,
)

MOST_CONTACTS = 10


def general_terms(layout: Layout, *, sided: bool) -> list[Term]:
    families = general_families(layout) + [SIDE_WIDE] * sided
    return [term for family in families for term in family_terms(family, layout.n_pcs)]


@dataclass(frozen=True)
class ModeModel:
    gaussian: Gaussian
    contacts: Sequence[Sequence[Term]] = ()  # each group shares one strength

    @property
    def modes(self) -> Modes:
        return principal_modes(self.gaussian.inverses, self.gaussian.layout.n_pcs)

    @property
    def covariance(self) -> Floats:
        return join_halves(self.gaussian.inverses)


def fit_modes(
    layout: Layout, embryos: Embryos, *, sided: bool, rng: np.random.Generator
) -> ModeModel:
    """The general terms, side-wide ones if `sided`, and any pattern or contact that stands out."""
    terms = general_terms(layout, sided=sided)
    patterns = pattern_design(layout, strong_patterns(embryos))
    fit = fit_side_blind(layout, embryos, terms, patterns=patterns, rng=rng)
    if not (groups := alike_terms([t for t in candidate_terms(layout) if t.cells], layout.types)):
        return ModeModel(fit.model)
    search = forward_selection(
        fit.model,
        fit.moments,
        tied_design(layout, groups),
        embryos=embryos.cells.n_embryos - REMOVED,
        least_z=stats.norm.isf(FALSE_TERM / 2 / len(groups)),
    )
    if added := list(islice(search, MOST_CONTACTS)):
        fit = replace(fit, model=added[-1][2]).improved(rounds=AVERAGED, rng=rng)
    return ModeModel(fit.model, [groups[best] for best, _, _ in added])


@dataclass(frozen=True)
class SideTest:
    share: float  # of the variance, in the strongest left-right mode of a fit that looks for one
    null: Floats
    level: float

    @property
    def p(self) -> float:
        return p_value(self.share, self.null)

    @property
    def passed(self) -> bool:
        return self.p <= self.level


def weigh_sides(
    plain: ModeModel, embryos: Embryos, *, level: float, rng: np.random.Generator
) -> SideTest:
    """A parametric bootstrap, from the `plain` model with its cells shuffled within types.

    Those embryos have the same covariances between types, and nothing that tells left from right.
    """
    layout = plain.gaussian.layout
    terms, covariance = (
        general_terms(layout, sided=True),
        exchangeable(plain.covariance, embryos.place_types),
    )

    def share(data: Embryos) -> float:
        variances = np.linalg.eigvalsh(fit_side_blind(layout, data, terms, rng=rng).model.inverses)
        return float(variances[1, -1] / variances.sum())

    observed = share(embryos)
    null: Floats = np.empty(0)
    while len(null) < MOST_BATCHES * math.ceil(1 / level) and not is_settled(observed, null, level):
        null = np.append(null, share(embryos.drawn_from(covariance, rng=rng)))
    return SideTest(observed, null, level)
