"""What `sanity`, `cell_types` and `collective_modes` take, refuse and say."""

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import embryome as em
from embryome.lineage.sanity import normalize


@pytest.fixture
def embryos():
    """Five embryos of four cells and five of eight, with no types and no collective variation."""
    rng = np.random.default_rng(0)
    stages = np.repeat([4, 8], [20, 40])
    obs = pd.DataFrame({"embryo": np.arange(60) % 5, "stage": stages}).rename(index="c{}".format)
    counts = rng.poisson(rng.lognormal(4, 0.3, (60, 30)))
    counts[:, 0], counts[stages == 4, 1] = 0, 0
    return AnnData(counts, obs=obs)


def test_each_stage_is_normalised_by_itself(embryos):
    expression = em.sanity(embryos)
    assert list(expression.var_names) == list(embryos.var_names[1:])
    for rows in (np.s_[:20], np.s_[20:]):
        np.testing.assert_allclose(expression.X[rows], normalize(embryos.X[rows, 1:]).mean)


def test_only_the_stages_cells_are_typed_and_the_argument_is_unchanged(embryos):
    before = embryos.copy()
    types = em.cell_types(embryos, stage=8, preset="small")
    assert types.to_dict() == dict.fromkeys(embryos.obs_names[20:], "C1")
    pd.testing.assert_frame_equal(embryos.obs, before.obs)
    np.testing.assert_array_equal(embryos.X, before.X)


def test_without_a_geometry_there_is_a_verdict_but_no_mode(embryos, caplog):
    modes = em.collective_modes(embryos, stage=8, preset="small")
    assert 0 < modes.p <= 1
    assert modes.shares.empty
    assert "give `geometry`" in modes.caveat
    assert modes.caveat in caplog.text


def test_too_few_embryos_give_no_mode(embryos):
    two = embryos[embryos.obs.embryo < 2]
    modes = em.collective_modes(two, stage=8, geometry="ascidian", preset="small")
    assert (modes.signal, modes.shares.empty) == (False, True)
    assert "too few embryos" in modes.caveat


@pytest.mark.parametrize("function", ["sanity", "cell_types", "collective_modes"])
def test_normalised_values_are_refused(embryos, function):
    embryos.X = np.log1p(embryos.X)
    with pytest.raises(em.InputError, match="Give raw counts"):
        getattr(em, function)(embryos, **({} if function == "sanity" else {"stage": 8}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embryo": "Embryo"}, "no column 'Embryo' in obs"),
        ({"stage": 16}, "no cell is at stage 16"),
        ({"stage": 4}, "after `reference_stage`"),
        ({"sides": 1}, "allows 2 with `sides: 1`"),
        ({"geometry": "absent.tsv"}, "there is no file absent.tsv"),
    ],
)
def test_a_wrong_argument_is_explained(embryos, options, message):
    with pytest.raises(em.InputError, match=message):
        em.collective_modes(embryos, **{"stage": 8} | options)
