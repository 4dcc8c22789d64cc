"""A left-right mode is reported where one is planted, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.lineage.modes.mode_tables import describe_modes
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.monte_carlo import is_settled, p_value
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.resampling import NoisyCells
from embryome.simulate.ascidian import INTERACTIONS, PROGRAMME_VARIANCES
from embryome.simulate.interactions import precision, with_left_right
from planted_models import SHAPES, ascidian_layout, complete_embryos

NAMED = NamedLayout(ascidian_layout(16, 2), SHAPES[16].blastomeres, list("vwxyz"))
PLACES = NAMED.whole_embryo()


def modes_of(opposed, *, sides_known=False):
    """Of 20 embryos whose sides oppose each other in PC1 with this SD, and all move in PC2."""
    rng, cells = np.random.default_rng(0), complete_embryos(np.tile(NAMED.layout.types, 2), 20)
    shapes = np.column_stack([opposed * np.repeat([1, -1], 8), np.full(16, 1), np.full(16, 9)])
    mean = (rng.normal(size=(20, 1, 3)) * shapes + rng.normal(size=(20, 16, 3))).reshape(-1, 3)
    known = np.tile(PLACES[["blastomere", "side"]].to_numpy(str), (20, 1))
    known[:, : 2 - sides_known] = ""
    expression = NoisyCells(mean, 0 * mean, cells, np.eye(3)[:2])
    zygotic = NamedExpression(expression, list("abc"), list("vwxyz"), known)
    settings = {"count": 4, "folds": 6, "alpha": 0.1, "sides": 2, "caveat": ""}
    return describe_modes(NAMED, zygotic, pd.DataFrame(), stage=16, seed=0, **settings)


@pytest.mark.parametrize(("opposed", "sides_known"), [(2, False), (1.5, True)])
def test_a_planted_mode_is_found_with_its_pattern(opposed, sides_known):
    tables = modes_of(opposed, sides_known=sides_known)
    assert tables["sides"].passed.item()
    first = tables["shares"].iloc[0]
    assert (first.sides_opposed, first.stands_out) == (True, True)
    assert first.low < (16 * opposed**2 + 1) / (16 * (opposed**2 + 1 + 2)) < first.high
    pattern = tables["patterns"].query("mode == 1 and pc == 1")
    assert abs(pattern.value @ np.repeat([0.25, -0.25], 8)) > 0.95
    assert (pattern.low * pattern.high > 0).all()


def test_with_none_planted_cells_that_cannot_be_told_apart_get_one_value():
    tables = modes_of(0)
    assert not tables["sides"].passed.item()
    shares = tables["shares"]
    assert shares.stands_out.to_numpy().nonzero()[0].tolist() == [0]
    assert not shares.sides_opposed[0]
    assert (tables["patterns"].groupby(["mode", "pc", "cell_type"]).value.nunique() == 1).all()


@pytest.mark.parametrize("by", ["side", "contacts"])
def test_the_simulator_plants_the_share_that_it_is_asked_for(by):
    variances = np.array(PROGRAMME_VARIANCES)
    terms = with_left_right(INTERACTIONS[32], SHAPES[32], variances, share=0.25, by=by)
    sizes, modes = np.linalg.eigh(np.linalg.inv(precision(terms, SHAPES[32], variances)))
    assert sizes[-1] / sizes.sum() == pytest.approx(0.25)
    np.testing.assert_allclose(modes[:80, -1], -modes[80:, -1], atol=1e-9)


@given(st.integers(0, 2**32 - 1), st.sampled_from([0.002, 0.012, 0.2, 0.7]))
def test_a_test_that_stops_early_lands_on_the_side_of_its_true_p(seed, true_p):
    null, observed = np.random.default_rng(seed).exponential(size=2000), -np.log(true_p)
    draws = next(n for n in range(1, 2000) if is_settled(observed, null[:n], 0.05))
    assert (p_value(observed, null[:draws]) <= 0.05) == (true_p < 0.05)
