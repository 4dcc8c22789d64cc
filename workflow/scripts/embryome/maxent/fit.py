"""Fits a model by least squares, with an L1 penalty on its interactions if asked.

A strong collective mode brings J close to singular, where gradient methods crawl. So this takes
damped Gauss-Newton steps on the few parameters that are non-zero or about to be, and solves each
step with their signs held, which gives exact zeros.
"""

import contextlib
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from embryome.arrays import Bools, Floats, Ints
from embryome.maxent.jacobian import fill_jacobian
from embryome.maxent.model import Model, State

MOST_ENTERING = 80
MOST_EXCHANGES = 6
GOOD_STEP, POOR_STEP = 0.6, 0.25  # shares of the promised gain
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-4, 1e-11, 1e8


@dataclass(frozen=True)
class Fit:
    parameters: Floats
    loss: float  # without the penalty
    steps: int
    converged: bool


def jacobian(model: Model, state: State, target: Floats, chosen: Ints) -> Floats:
    """The change in each residual (columns) with each chosen parameter (rows)."""
    design = model.design
    arrays = (design.indptr.astype(np.int64), design.indices.astype(np.int64), design.data)
    scales = np.where(np.isnan(target[:, 0, 0]), 0.0, model.scales)
    effects = np.empty((len(chosen), *target.shape))
    types = model.layout.types.astype(np.int64)
    fill_jacobian(effects, chosen, arrays, state.inverses, types, scales)
    return effects.reshape(len(chosen), -1)


def signed_step(curvature: Floats, slope: Floats, now: Floats, signs: Floats) -> Floats:
    """Minimises a quadratic about `now` without crossing zero where `signs` is non-zero.

    Block pivoting: pin whatever crossed and free whatever wants to move. The last rounds only
    pin, so that it always ends. Raises `LinAlgError` if the curvature is singular.
    """
    pinned: Bools = np.zeros(len(now), dtype=bool)
    for exchange in range(len(now) + MOST_EXCHANGES):
        free = np.flatnonzero(~pinned)
        step = np.where(pinned, -now, 0.0)
        pull = (slope + curvature @ step)[free]
        part = curvature.take(free, axis=0).take(free, axis=1).T
        _, step[free], failed = lapack.dposv(part, -pull, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("the curvature is singular")
        changes = (now + step) * signs < 0
        if exchange < MOST_EXCHANGES:
            changes |= pinned & ((slope + curvature @ step) * signs < 0)
        if not changes.any():
            break
        pinned ^= changes
    return step


def working_set(parameters: Floats, gradient: Floats, penalties: Floats) -> tuple[Ints, Floats]:
    """The parameters that may move, and the sign that each must keep (zero if it is free)."""
    moving = (parameters != 0) | (penalties == 0)
    excess = np.where(moving, 0.0, np.abs(gradient) - penalties)
    entering = np.argsort(-excess, kind="stable")[:MOST_ENTERING]
    moving[entering[excess[entering] > 0]] = True
    signs = np.sign(np.where(parameters != 0, parameters, -gradient)) * (penalties > 0)
    return np.flatnonzero(moving), signs[moving]


class Neighbourhood:
    """The objective near one state, as a quadratic in the parameters that may move."""

    def __init__(self, model: Model, target: Floats, penalties: Floats, state: State) -> None:
        self.model, self.target, self.penalties, self.state = model, target, penalties, state
        gradient = model.gradient(state)
        self.chosen, self.signs = working_set(state.parameters, gradient, penalties)
        self.effects = jacobian(model, state, target, self.chosen)
        self.slope = gradient[self.chosen] + penalties[self.chosen] * self.signs
        self.curvature = 2 * (self.effects @ self.effects.T)
        self.diagonal = self.curvature.diagonal().copy()
        self.height = self.objective(state)

    def objective(self, state: State) -> float:
        return state.loss + float(self.penalties @ np.abs(state.parameters))

    def follow(self, slope: Floats) -> tuple[Floats, State]:
        parameters = self.state.parameters.copy()
        step = signed_step(self.curvature, slope, parameters[self.chosen], self.signs)
        parameters[self.chosen] += step
        return step, self.model.evaluate(parameters, self.target)

    def attempt(self, damping: float) -> tuple[State, float, float] | None:
        """A state no worse than this one, what it gains, and what the quadratic promised."""
        stiffness = np.where(self.diagonal > 0, self.diagonal, 1.0)
        np.fill_diagonal(self.curvature, self.diagonal + damping * stiffness)
        try:
            step, trial = self.follow(self.slope)
        except np.linalg.LinAlgError:
            return None
        change = step @ self.effects
        promised = -float(self.slope @ step + change @ change)
        if self.height - self.objective(trial) < GOOD_STEP * promised:
            # The valley bends, so aim again and allow for the bend that this step met.
            bend = trial.residuals - self.state.residuals - change
            with contextlib.suppress(np.linalg.LinAlgError):
                _, second = self.follow(self.slope + 2 * (self.effects @ bend))
                trial = min(trial, second, key=self.objective)
        gain = self.height - self.objective(trial)
        return (trial, gain, promised) if gain >= 0 else None


def fit(
    model: Model,
    target: Floats,
    *,
    penalty: float = 0.0,
    start: Floats | None = None,
    tolerance: float = 1e-8,
    max_steps: int = 300,
) -> Fit:
    """Stops when two steps in a row each lower the objective by under `tolerance` of itself."""
    penalties = np.repeat([0.0, penalty], [model.n_within, model.n_terms])
    negligible = 1e-24 * np.nansum(np.square(target))
    state = model.evaluate(model.independent(target) if start is None else start, target)
    damping, small_steps = FIRST_DAMPING, 0
    for steps in range(1, max_steps + 1):
        here = Neighbourhood(model, target, penalties, state)
        while (result := here.attempt(damping)) is None:
            damping *= 8
            if damping > MOST_DAMPING:  # not even the shortest step goes downhill
                return Fit(state.parameters, state.loss, steps, converged=True)
        state, gain, promised = result
        if gain > GOOD_STEP * promised:
            damping = max(damping / 6, LEAST_DAMPING)
        elif gain < POOR_STEP * promised:
            damping *= 3
        small_steps = small_steps + 1 if gain <= tolerance * here.height + negligible else 0
        if small_steps == 2:
            return Fit(state.parameters, state.loss, steps, converged=True)
    return Fit(state.parameters, state.loss, max_steps, converged=False)
