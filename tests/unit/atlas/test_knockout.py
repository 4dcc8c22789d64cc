import numpy as np
import pandas as pd
import pytest
from scipy import stats

import embryome as em
from embryome.atlas.perturbation.chosen_genes import cells_with_genes
from embryome.atlas.perturbation.gene_masking import compare_shifts, mask_genes
from embryome.atlas.perturbation.impact import impacts, position_shifts, with_impacts
from embryome.atlas.perturbation.significance import with_fdr
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from tiny_atlas import tiny_atlas, tiny_model


@pytest.fixture(scope="module")
def tokens():
    return tiny_model().tokenize(tiny_atlas())


@pytest.fixture(scope="module")
def common(tokens):
    """The gene that has a token in most cells."""
    return tokens.vocabulary.genes[np.bincount(tokens.ids.ravel())[FIRST_GENE:].argmax()]


def test_the_test_is_a_paired_t_test_and_finds_a_planted_shift():
    rng = np.random.default_rng(0)
    order = rng.permuted(np.tile(np.arange(20), (60, 1)), axis=1)
    moved, control = rng.lognormal(0, 1, (60, 1)) + rng.normal(0, 0.1, (2, 60, 20))
    moved[:, 3] += 0.2
    moved[:, 4] -= 0.2
    moved[:9, 5], control[5:20, 5], control[1:, 6] = np.nan, np.nan, np.nan
    by_rank = [np.take_along_axis(side, order, axis=1) for side in (moved, control)]
    table = with_fdr(compare_shifts(FIRST_GENE + order, *by_rank, list("abcdefghijklmnopqrst")))
    for gene in (0, 3, 4, 5):
        pair = moved[:, gene], control[:, gene]
        expected = stats.ttest_rel(*pair, nan_policy="omit", alternative="greater").pvalue
        assert table["p_value"][gene] == pytest.approx(expected, rel=1e-6, abs=0)
    assert table["p_value"][6] == 1
    np.testing.assert_allclose(table["fdr"], stats.false_discovery_control(table["p_value"]))
    assert table.query("fdr < 0.01")["gene"].tolist() == ["d"]


def test_two_controls_against_each_other_give_no_more_discoveries_than_promised(tokens):
    rng, encoder = np.random.default_rng(0), tiny_model().encoder()
    rows = np.flatnonzero(tokens.lengths > 2)[:300]
    ranks = rng.integers(tokens.lengths[rows] - 1)[:, None]
    sides = [position_shifts(encoder, tokens.ids, rows, ranks + step) for step in (0, 1)]
    runs = []
    for _ in range(100):
        swapped = np.where(rng.random((len(rows), 1)) < 0.5, sides, sides[::-1])
        table = compare_shifts(tokens.ids[rows], *swapped, tokens.vocabulary.genes)
        runs.append(with_fdr(table.query("n_cells >= 10")))
    assert 0.02 < (pd.concat(runs)["p_value"] < 0.05).mean() < 0.07
    assert sum((run["fdr"] < 0.05).any() for run in runs) <= stats.binom.ppf(0.99, 100, 0.05)


def test_knockout_ranks_by_the_excess_over_the_control_and_changes_nothing(common):
    adata = tiny_atlas().copy()
    effects = em.knockout(adata, common, tiny_model(), mask={"cells": 80})
    assert list(effects.columns[:3]) == ["gene", "effect", "fdr"]
    assert len(effects) > 10
    assert common not in set(effects["gene"])
    assert effects["effect"].is_monotonic_decreasing
    assert effects["n_cells"].between(10, 80).all()
    np.testing.assert_array_equal(effects["effect"], effects["shift"] - effects["control_shift"])
    assert (adata.X != tiny_atlas().X).nnz == 0
    pd.testing.assert_frame_equal(adata.obs, tiny_atlas().obs)


def test_a_stage_gives_the_numbers_of_the_workflows_function(tokens, common):
    obs = tiny_atlas().obs
    first, *later = map(str, obs["time"].unique())
    cells = obs.assign(stage=np.where(obs["time"].astype(str) == first, "early", "late"))
    options = {"cells": 60, "min_cells": 5}
    shifts = mask_genes(
        tiny_model().encoder(), tokens, cells, stage="late", genes=[common], seed=3, **options
    )
    settings = {"stages": {"early": [first], "late": later}, "mask": options, "seed": 3}
    effects = em.knockout(tiny_atlas(), [common], tiny_model(), stage="late", **settings)
    assert len(effects) > 10
    assert dict(effects[["gene", "effect"]].values) == dict(shifts[["gene", "excess"]].values)


def test_a_gene_that_no_cell_has_gives_an_empty_table_and_says_why(common, caplog):
    adata = tiny_atlas()[:50, tiny_atlas().var_names != common]
    effects = em.knockout(adata, common, tiny_model())
    assert effects.empty
    assert "fdr" in effects
    assert f"Only 0 cell(s) have a token for {common}" in caplog.text


def test_mistakes_are_named(common):
    adata, model = tiny_atlas()[:50].copy(), tiny_model()
    with pytest.raises(em.InputError, match=f"Did you mean '{common}'"):
        em.knockout(adata, common.swapcase(), model)
    with pytest.raises(em.InputError, match="no gene to mask"):
        em.knockout(adata, [], model)
    with pytest.raises(em.InputError, match="`stages` has no 'late'"):
        em.knockout(adata, common, model, stage="late")
    with pytest.raises(em.InputError, match="Did you mean 'embryo'"):
        em.knockout(adata, common, model, columns={"embryo": "embryos"})
    with pytest.raises(em.InputError, match="does not use the setting `training`"):
        em.knockout(adata, common, model, training={"epochs": 2})
    adata.X = adata.X.log1p()
    with pytest.raises(em.InputError, match="raw counts"):
        em.knockout(adata, common, model)


def test_cells_with_a_gene_are_counted_by_stage_after_quality_control():
    ids = np.array([[2, 3], [2, 0], [3, 2], [3, 0]])
    tokens = Tokens(ids, np.array([True, True, False, True]), Vocabulary(["NA", "x"], np.ones(2)))
    table = cells_with_genes(tokens, pd.Series(list("aabb")), stages="ab", genes=["NA", "x"])
    assert table.values.tolist() == [["a", "NA", 2], ["a", "x", 1], ["b", "NA", 0], ["b", "x", 1]]


def test_each_side_of_a_trial_gets_its_own_impact(tokens):
    encoder, (first, second) = tiny_model().encoder(), np.flatnonzero(tokens.lengths > 9)[:2]
    sides = {"masked": [[0], [1, 2]], "control": [[], [7, 8]], "rank_control": [[], [0, 3]]}
    trials = pd.DataFrame({"row": [first, second]} | sides)
    table = with_impacts(encoder, tokens.ids, trials)
    cells = np.array([first, second, second, second])
    a, b, c, d = impacts(encoder, tokens.ids, cells, [[0], [1, 2], [7, 8], [0, 3]])
    measured = table[["impact", "control_impact", "rank_impact", "n_masked"]]
    np.testing.assert_allclose(measured, [[a, np.nan, np.nan, 1], [b, c, d, 2]])
    assert with_impacts(encoder, tokens.ids, trials[:0]).empty
