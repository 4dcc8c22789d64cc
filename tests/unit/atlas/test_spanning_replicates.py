"""A replicate that spans time points counts once, in every analysis."""

import numpy as np
import pandas as pd
import pytest

from embryome.atlas.balance import dealt_again, draw_spanning
from embryome.atlas.equal_depth import draw_cells
from embryome.atlas.estimates import contrast_of_draws
from embryome.atlas.latent.embryo_domains import ELSEWHERE, USED, find_units
from embryome.atlas.networks.hourglass import Draws
from embryome.claims.atlas_rows import with_replicate_caveat
from embryome.claims.verdicts import Claim
from planted_embeddings import design_cells


def test_a_draw_holds_a_batch_at_every_stage_or_at_none():
    design = pd.MultiIndex.from_product([range(3), list("abcdef"), range(5)])
    cells = design.to_frame(index=False, name=["stage_order", "embryo", "cell"])
    cells = cells.assign(stage=cells["stage_order"].astype(str), time="t", counts=9)
    options = {"cells_per_embryo": 5, "draws": 10, "permutations": 10}
    draws, table = draw_cells(cells, depth=9, rng=np.random.default_rng(0), **options)
    for draw in (*draws["balanced"], *draws["permuted"]):
        (batches,) = {frozenset(cells["embryo"][rows]) for rows in draw}
        assert len(batches) == 3
    assert Draws.from_tables(pd.DataFrame(), table).paired


def test_a_permutation_keeps_each_stages_size_and_each_replicates_span():
    stages, names = np.array([0, 0, 0, 1, 1, 1, 2, 2, 2]), np.array([0, 1, 2, 0, 1, 3, 0, 4, 3])
    rng = np.random.default_rng(0)
    dealt = np.array([dealt_again(stages, names, rng=rng) for _ in range(100)])
    assert (np.sort(dealt) == stages).all()
    assert all(len({*zip(names, labels, strict=True)}) == len(names) for labels in dealt)
    alone = np.isin(names, [2, 4])  # these can only trade with one another
    assert [set(labels) for labels in dealt.T] == [{0, 2} if a else {0, 1, 2} for a in alone]


@pytest.mark.parametrize("response", [1, -1])
@pytest.mark.parametrize("shared", [8, 4])
def test_the_interval_holds_the_truth_however_a_batch_ties_two_stages(response, shared):
    rng, stages = np.random.default_rng(0), np.repeat([0, 1], 8)
    names, covered = np.r_[np.arange(8), np.arange(8) + 8 - shared], []
    for _ in range(300):
        values = 3 * rng.normal(size=16)[names] * response**stages + rng.normal(size=16)
        drawn = values[draw_spanning(stages, names, draws=20, permuted=False, rng=rng)]
        sizes = {"embryos": np.array([8, 8]), "drawn": 4, "paired": True}
        found = contrast_of_draws(drawn.mean(axis=2), np.array([1, -1]), **sizes)
        covered.append(found.low <= 0 <= found.high)
    assert 0.92 <= np.mean(covered) < 1


def test_the_latent_modes_use_a_replicate_where_it_has_the_most_cells():
    cells = design_cells(most=30).astype({"embryo": str})
    first, last = cells["embryo"].iloc[[0, -1]]
    cells = cells.drop(cells.index[cells["embryo"] == first][100:])
    table, units = find_units(cells.replace({"embryo": {first: last}}), fewest_cells=10)
    statuses = table[table["embryo"] == last].groupby("time")["status"].agg(set)
    assert statuses["10hpf"] == {ELSEWHERE}
    assert USED in statuses["10dpf"]
    assert units.cells.embryos.max() + 1 == 39


def test_each_claim_with_a_value_says_that_names_recur():
    cells = pd.DataFrame({"embryo": ["1", "1"], "time": ["1h", "2h"]})
    claims = [Claim("tested", "", 1.0, control="Fine."), Claim("untested", "")]
    tested, untested = with_replicate_caveat(claims, cells)
    assert tested.control.startswith("Fine. Embryo names recur")
    assert untested == claims[1]
    assert with_replicate_caveat(claims, cells.assign(embryo=["1", "2"])) == claims
