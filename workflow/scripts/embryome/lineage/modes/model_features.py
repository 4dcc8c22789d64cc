"""The numbers by which a sparse model is compared with the paper's."""

from collections.abc import Mapping, Sequence

import numpy as np

from embryome.arrays import Bools, Floats, Ints
from embryome.maxent.modes import Modes, profile_overlap
from embryome.maxent.terms import DIRECTED, MIDLINE, Layout, Term

Features = dict[tuple[str, str], float]  # by measure and subject
ROTATIONS = 1000


def mode_features(modes: Modes, axes: Mapping[str, Floats], *, count: int) -> Features:
    """The variance that the first modes hold together, and each one's overlap with the axes."""
    features = {}
    for mode, pattern in enumerate(modes.patterns[:count], 1):
        features["mode share", f"first {mode}"] = float(modes.shares[:mode].sum())
        for axis, profile in axes.items():
            features["mode axis", f"{mode} {axis}"] = float(profile_overlap(pattern, profile))
    return features


def chance_overlap(n_cells: int, n_pcs: int, *, rng: np.random.Generator) -> float:
    """What the overlap of a random direction with any profile stays under, 19 times in 20."""
    patterns = rng.standard_normal((ROTATIONS, n_cells, n_pcs))
    patterns /= np.linalg.norm(patterns, axis=(1, 2), keepdims=True)
    return float(np.quantile(profile_overlap(patterns, np.ones(n_cells)), 0.95))


def contact_kinds(
    layout: Layout, terms: Sequence[Term], heights: Floats | None
) -> dict[str, Bools]:
    """Which terms join one pair of cells, and of what kind. `heights` rise to the animal pole."""
    pairs = [term.cells if term.family == DIRECTED else () for term in terms]
    sisters = {frozenset(pair) for pair in layout.sisters.tolist()}
    kinds = {"any": [term.family in (DIRECTED, MIDLINE) for term in terms]}
    if sisters:
        kinds["sisters"] = [frozenset(pair) in sisters for pair in pairs]
    if heights is not None:
        is_animal = heights > np.median(heights)
        kinds["animal-vegetal"] = [is_animal[list(pair)].sum() == 1 for pair in pairs]
    return {kind: np.array(flags, dtype=bool) for kind, flags in kinds.items()}


def contact_features(members: Sequence[Ints], kinds: Mapping[str, Bools]) -> Features:
    """An interaction is of a kind only if all of its twins are."""
    return {
        ("contacts", kind): float(sum(flags[twins].all() for twins in members))
        for kind, flags in kinds.items()
    }
