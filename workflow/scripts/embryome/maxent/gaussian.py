"""A Gaussian whose J is linear in its parameters, fitted to second moments by likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import linalg, sparse

from embryome.arrays import Floats
from embryome.maxent.information import curvature
from embryome.maxent.inverse import invert
from embryome.maxent.model import design_matrix, join_halves
from embryome.maxent.terms import Layout, Term, within_terms

RIDGE = 1e-8  # in a small embryo, two families can join the same cells
SETTLED = 0.02  # the gain that a step must promise, in twice the log likelihood of one embryo
MOST_STEPS, MOST_HALVINGS = 60, 40
STALE_HALVINGS = 2  # of one step, after which the curvature is measured anew


@dataclass(frozen=True)
class Gaussian:
    """J, in the halves of `maxent.model`. Each parameter adds a row of `design` to it."""

    layout: Layout
    design: sparse.csr_array
    parameters: Floats

    @classmethod
    def independent(cls, layout: Layout, own: Floats, terms: Sequence[Term]) -> Self:
        """With each type's `own` covariance within a cell, and these terms still at zero."""
        first, second = np.triu_indices(layout.n_pcs)
        parameters = np.append(np.linalg.inv(own)[:, first, second], np.zeros(len(terms)))
        design = design_matrix(layout, [*within_terms(layout), *terms])
        return cls(layout, design.sorted_indices(), parameters)

    @cached_property
    def halves(self) -> Floats:
        size = self.layout.n_cells * self.layout.n_pcs
        one_way = (self.design.T @ self.parameters).reshape(-1, size, size)
        return one_way + one_way.swapaxes(1, 2)

    @cached_property
    def coupling(self) -> Floats:
        return join_halves(self.halves)

    @cached_property
    def inverses(self) -> Floats:
        """Of each half."""
        halves = self.halves.copy()
        if not all(map(invert, halves)):
            raise np.linalg.LinAlgError("J is not positive definite")
        return halves

    @cached_property
    def log_determinant(self) -> float:
        """Minus infinity unless J is positive definite."""
        try:
            return 2 * float(np.log(np.einsum("hii->hi", np.linalg.cholesky(self.halves))).sum())
        except np.linalg.LinAlgError:
            return -np.inf

    def loss(self, moments: Floats) -> float:
        """tr(JC) - log det J, for the second moments C of each half."""
        return float(np.vdot(self.halves, moments)) - self.log_determinant

    def at(self, parameters: Floats) -> Self:
        return replace(self, parameters=parameters)

    def with_rows(self, rows: sparse.csr_array) -> Self:
        """The same J, with more parameters."""
        design = sparse.vstack([self.design, rows], format="csr").sorted_indices()
        parameters = np.append(self.parameters, np.zeros(rows.shape[0]))
        return type(self)(self.layout, design, parameters)


def second_moments(values: Floats, weights: Floats, copies: int) -> Floats:
    """Of each half, summed over the rows of embryos x (places and PCs)."""
    sides = np.split(values * np.sqrt(weights)[:, None], copies, axis=1)
    if copies == 2:
        sides = [(sides[0] + sides[1]) / np.sqrt(2), (sides[0] - sides[1]) / np.sqrt(2)]
    return np.array([side.T @ side for side in sides])


def factorised(matrix: Floats) -> tuple[Floats, bool]:
    return linalg.cho_factor(matrix + RIDGE * np.diag(matrix.diagonal()), check_finite=False)


class Newton:
    """Steps towards the best fit. The curvature is costly, so BFGS updates it where it can."""

    def __init__(self, model: Gaussian) -> None:
        self.model = model
        self.softness: Floats | None = None  # the inverse of the curvature

    def step(self, moments: Floats) -> float:
        """Returns the gain that it promised."""
        model = self.model
        slope = 2 * (model.design @ (moments - model.inverses).ravel())
        if self.softness is None:
            factor = factorised(curvature(model.design, model.inverses, among=len(slope)))
            self.softness = linalg.cho_solve(factor, np.eye(len(slope)), check_finite=False)
        step = -self.softness @ slope
        promised, height = -float(slope @ step) / 2, model.loss(moments)
        for halvings in range(MOST_HALVINGS):
            trial = model.at(model.parameters + step / 2**halvings)
            if height - trial.loss(moments) >= promised / 2**halvings / 4:
                self.model = trial
                break
        moved = self.model.parameters - model.parameters
        turned = 2 * (model.design @ (model.inverses - self.model.inverses).ravel())
        if halvings >= STALE_HALVINGS:
            self.softness = None
        elif (bend := moved @ turned) > 1e-9:
            miss = self.softness @ turned
            change = np.outer((1 + turned @ miss / bend) * moved / 2 - miss, moved / bend)
            self.softness += change + change.T
        return promised

    def settle(self, moments: Floats) -> Gaussian:
        for _ in range(MOST_STEPS):
            if self.step(moments) < SETTLED:
                break
        return self.model
