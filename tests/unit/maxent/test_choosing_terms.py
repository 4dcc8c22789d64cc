"""Which terms of a family, and which patterns over types, enter a likelihood fit."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.lineage.modes.side_blind import fit_modes
from embryome.maxent.arrangements import Embryos, exchangeable
from embryome.maxent.family_fit import fit_family, known_share
from embryome.maxent.likelihood import fit_side_blind
from embryome.maxent.patterns import strong_patterns
from embryome.maxent.terms import Term, adjacency, whole_matrix
from planted_models import ascidian_layout, plain_precision, sample_embryos

LAYOUT = ascidian_layout(16, 3)
PLACE_TYPES = np.tile(LAYOUT.types, 2)
ALONE = np.tile(np.eye(3), (LAYOUT.n_types, 1, 1))
# The first two types against the rest, in the second PC.
PATTERN = np.outer(np.where(PLACE_TYPES < 2, 1, -1), [0, 1, 0]).ravel() / 4


def embryos_of(precision, count, rng):
    return Embryos.by_type(*sample_embryos(LAYOUT, precision, count, rng), PLACE_TYPES)


@pytest.mark.parametrize("family", ["embryo-wide", "sister", "neighbour"])
def test_the_known_share_is_what_an_average_over_places_leaves(family):
    rng, joined = np.random.default_rng(0), whole_matrix(adjacency(LAYOUT, family))
    embryos = embryos_of(np.eye(48), 40, rng)
    expected = np.square(exchangeable(joined, PLACE_TYPES)).sum() / joined.sum()
    assert known_share(embryos, joined, rng=rng) == pytest.approx(expected, abs=0.03)
    placed = replace(embryos, allowed=np.tile(np.eye(16, dtype=bool), (40, 1)))
    assert known_share(placed, joined, rng=rng) == 1


@pytest.mark.parametrize(
    ("family", "strength"), [("embryo-wide", 0), ("embryo-wide", -0.05), ("neighbour", -0.15)]
)
def test_a_family_takes_its_planted_term_and_no_other(family, strength):
    rng = np.random.default_rng(0)
    precision = plain_precision(LAYOUT, ALONE, [Term(family, (), (1, 1))], [strength])
    embryos = embryos_of(precision, 150, rng)
    start = fit_side_blind(LAYOUT, embryos, [], rng=rng)
    added = fit_family(start, embryos, family, rng=rng).parameters[len(start.model.parameters) :]
    assert added.tolist() == pytest.approx([strength] * bool(strength), rel=0.2)


def test_a_pattern_over_types_that_no_family_has_becomes_the_first_mode():
    rng = np.random.default_rng(0)
    embryos = embryos_of(np.linalg.inv(np.eye(48) + 29 * np.outer(PATTERN, PATTERN)), 30, rng)
    modes = fit_modes(LAYOUT, embryos, sided=False, rng=rng).modes
    assert abs(modes.vectors[0] @ PATTERN) > 0.95
    assert modes.variances[0] == pytest.approx(
        np.square(embryos.scores.reshape(30, -1) @ PATTERN).mean(), rel=0.2
    )


def test_noisy_types_and_embryos_and_an_embryo_wide_mode_seldom_pass_for_a_pattern():
    found = 0
    for rng in np.random.default_rng(0).spawn(100):
        embryos = embryos_of(np.eye(48), 10, rng)
        cells = embryos.cells
        spread = rng.lognormal(0, 0.4, 5)[cells.types] * rng.lognormal(0, 0.3, 10)[cells.embryos]
        scores = spread[:, None] * embryos.scores + rng.normal(0, 2, (10, 3))[cells.embryos]
        found += len(strong_patterns(replace(embryos, scores=scores)))
    assert found <= 5


@given(st.integers(0, 2**32 - 1), st.floats(1e-3, 1e3))
def test_patterns_depend_on_neither_the_units_nor_the_order_of_cells(seed, unit):
    rng = np.random.default_rng(seed)
    embryos = embryos_of(np.linalg.inv(np.eye(48) + 29 * np.outer(PATTERN, PATTERN)), 12, rng)
    order, cells = rng.permutation(len(embryos.scores)), embryos.cells
    cells = replace(cells, types=cells.types[order], embryos=cells.embryos[order])
    other = Embryos.by_type(unit * embryos.scores[order], cells, PLACE_TYPES)
    np.testing.assert_allclose(
        unit * np.abs(strong_patterns(other)), np.abs(strong_patterns(embryos)), atol=1e-7
    )
