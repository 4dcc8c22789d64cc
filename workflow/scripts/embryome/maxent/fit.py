"""Fits a model by least squares, with an L1 penalty on its interactions if asked.

A strong collective mode brings J close to singular, where gradient methods crawl. So this takes
damped Gauss-Newton steps on the few parameters that are non-zero or about to be, and solves each
step with their signs held, which gives exact zeros.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from embryome.arrays import Bools, Floats, Ints
from embryome.maxent.jacobian import fill_jacobian
from embryome.maxent.model import Model, State

MOST_ENTERING = 80
MOST_EXCHANGES = 6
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

    def objective(state: State) -> float:
        return state.loss + float(penalties @ np.abs(state.parameters))

    state = model.evaluate(model.independent(target) if start is None else start, target)
    damping, small_steps = FIRST_DAMPING, 0
    for steps in range(1, max_steps + 1):
        gradient = model.gradient(state)
        chosen, signs = working_set(state.parameters, gradient, penalties)
        effects = jacobian(model, state, target, chosen)
        curvature = 2 * (effects @ effects.T)
        slope = gradient[chosen] + penalty * signs
        diagonal = curvature.diagonal().copy()
        stiffness = np.where(diagonal > 0, diagonal, 1.0)

        before = objective(state)
        while True:
            np.fill_diagonal(curvature, diagonal + damping * stiffness)
            try:
                step = signed_step(curvature, slope, state.parameters[chosen], signs)
                moved = state.parameters.copy()
                moved[chosen] += step
                trial = model.evaluate(moved, target)
                if (gain := before - objective(trial)) >= 0:
                    break
            except np.linalg.LinAlgError:
                pass  # too long a step
            damping *= 8
            if damping > MOST_DAMPING:  # not even the shortest step goes downhill
                return Fit(state.parameters, state.loss, steps, converged=True)

        expected = -(slope @ step + np.square(step @ effects).sum())
        if gain > 0.6 * expected:
            damping = max(damping / 6, LEAST_DAMPING)
        elif gain < 0.25 * expected:
            damping *= 3
        state = trial
        small_steps = small_steps + 1 if gain <= tolerance * before + negligible else 0
        if small_steps == 2:
            return Fit(state.parameters, state.loss, steps, converged=True)
    return Fit(state.parameters, state.loss, max_steps, converged=False)
