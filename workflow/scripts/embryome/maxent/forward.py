"""Adds terms to a likelihood fit one at a time, each on the evidence of a score test."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import linalg, sparse

from embryome.arrays import Floats, Ints
from embryome.maxent.covariances import indicator
from embryome.maxent.gaussian import Gaussian, Newton, factorised
from embryome.maxent.information import curvature, own_curvature
from embryome.maxent.model import design_matrix
from embryome.maxent.terms import DIRECTED, Layout, Term

FALSE_TERM = 0.05  # the chance that any candidate enters a model that has none
REDUNDANT = 1e-4  # a candidate with less of its curvature left is a blend of the model's terms


def alike_terms(terms: Sequence[Term], types: Ints) -> list[list[Term]]:
    """Groups the terms that join the same types and PCs, so that none singles out a blastomere."""
    groups = defaultdict(list)
    for term in terms:
        own = tuple(types[list(term.cells)])
        ends = frozenset(zip(own, term.pcs, strict=True)) if term.family == DIRECTED else None
        groups[term.family, ends or (own, term.pcs)].append(term)
    return list(groups.values())


def tied_design(layout: Layout, groups: Sequence[Sequence[Term]]) -> sparse.csr_array:
    members = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    design = design_matrix(layout, [term for group in groups for term in group])
    return (indicator(members, len(groups)) @ design).sorted_indices()


def score_tests(
    model: Gaussian, moments: Floats, candidates: sparse.csr_array, *, embryos: float
) -> Floats:
    """Each candidate's z, as if the places were known. They are not, so it errs on the low side."""
    count, design = len(model.parameters), model.with_rows(candidates).design
    crossed, own = (
        curvature(design, model.inverses, among=count),
        own_curvature(candidates, model.inverses),
    )
    blends = linalg.cho_solve(factorised(crossed[:count]), crossed[count:].T).T
    slopes = 2 * (design @ (moments - model.inverses).ravel())
    left = own - (blends * crossed[count:]).sum(axis=1)
    left = np.where(left > REDUNDANT * own, left, np.inf)
    return np.abs(slopes[count:] - blends @ slopes[:count]) * np.sqrt(embryos / 2 / left)


def forward_selection(
    model: Gaussian,
    moments: Floats,
    candidates: sparse.csr_array,
    *,
    embryos: float,
    least_z: float,
) -> Iterator[tuple[int, float, Gaussian]]:
    """The best candidate, its z and the model with it, for as long as one exceeds `least_z`."""
    while True:
        z = score_tests(model, moments, candidates, embryos=embryos)
        if not z[best := int(z.argmax())] > least_z:
            return
        model = Newton(model.with_rows(candidates[[best]])).settle(moments)
        yield best, float(z[best]), model
