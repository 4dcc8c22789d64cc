import functools

import numpy as np
import pandas as pd
import pytest
import torch
from scipy import sparse, stats

import embryome as em
from embryome.atlas.perturbation.chosen_genes import cells_with_genes
from embryome.atlas.perturbation.impact import impacts, with_impacts
from embryome.atlas.perturbation.knockouts import (
    POOL,
    control_pool,
    jackknife_margin,
    without_each_embryo,
)
from embryome.atlas.perturbation.removal import removal_for
from embryome.atlas.perturbation.screen import cell_group, gene_shifts, screen
from embryome.atlas.perturbation.significance import Coexpression, p_against_controls
from embryome.figures.knockouts import draw
from embryome.model.embeddings import cell_embeddings
from embryome.model.levels import token_levels
from embryome.model.tokens import PAD, Tokens, Vocabulary
from tiny_atlas import SETTINGS, tiny_atlas

OPTIONS = {"cells": 60, "min_cells": 10, "seed": 3}
FACTOR, HOUSEKEEPER = "tf14", "mt-1"


@functools.cache
def trained_model():
    """The few dozen steps of the shared tiny model do not teach it the modules."""
    return em.train(tiny_atlas(), **SETTINGS | {"training": {"epochs": 30}})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def tokens():
    return trained_model().tokenize(tiny_atlas())


@pytest.fixture(scope="module")
def removal(tokens):
    return removal_for(trained_model().encoder(), tokens)


@pytest.fixture(scope="module")
def cells():
    obs = tiny_atlas().obs.astype(str).reset_index(drop=True)
    stages = np.where(obs["time"].isin(obs["time"].unique()[:4]), "early", "late")
    return obs.assign(stage=stages, cell_type=np.where(obs.index % 2, "odd", None))


@pytest.fixture(scope="module")
def screened(removal, cells):
    return screen(removal, cells, genes=[HOUSEKEEPER, FACTOR], stages=["early", "late"], **OPTIONS)


def module_of(factor):
    genes = tiny_atlas().var
    return set(genes.index[genes["program"] == genes["program"][factor]]) - {factor}


@pytest.mark.parametrize("names", [[FACTOR], [FACTOR, "gene15"]])
def test_the_shortcut_equals_embedding_each_cell_again(removal, tokens, names):
    genes, encoder = tokens.vocabulary.tokens_of(names), removal.encoder
    counts, has_token = tokens.counts[:, genes].toarray(), (tokens.ids == genes[0]).any(axis=1)
    leading, trailing = (
        np.flatnonzero((counts[:, 0] > 0) & h)[:4] for h in (has_token, ~has_token)
    )
    assert len(leading) == len(trailing) == 4
    for row in (*leading, *trailing):
        stays = ~np.isin(tokens.ids[row], [PAD, *genes])
        others, held = np.array([tokens.ids[row], tokens.levels[row]])[:, stays], counts[row] > 0
        own = genes[held], token_levels(counts[row, held], tokens.ids.shape[1])
        after, before = (
            encoder.cell_predictors(
                torch.from_numpy(cell_embeddings(encoder, ids[None], levels=levels[None]))
            ).detach()
            for ids, levels in (others, np.hstack([others, own]))
        )
        found = removal.changes(genes[None], np.array([row]), counts[[row]])
        assert np.linalg.norm(found - (after - before).numpy()) < 0.05 * np.linalg.norm(found)


def test_controls_give_honest_p_values_and_bear_a_few_true_partners(rng):
    controls = rng.normal(0, 1, (40, 20_000))
    assert 0.005 < (p_against_controls(rng.normal(0, 1, 20_000), controls) < 0.01).mean() < 0.015
    controls[:3] += 10
    assert np.median(p_against_controls(np.full(20_000, 10.0), controls)) < 1e-5
    assert (p_against_controls(np.full(20_000, 10.0), controls[:9]) == 1).all()


def test_counts_that_share_only_depth_are_not_associated_even_when_rare(rng):
    depths = rng.lognormal(0, 0.6, (600, 1))
    counts = rng.poisson(depths * np.geomspace(0.015, 3, 400))
    counts[:, -1] += 3 * counts[:, 200]
    test = Coexpression(sparse.csr_matrix(counts))
    others, up = np.arange(100, 399), np.ones(299)
    null = np.array([test.p_values([gene], others, up) for gene in range(100)])
    assert (null < 0.001).mean() < 0.001
    assert test.p_values([200], [399], up[:1]) < 1e-10
    assert test.p_values([200], [399], -up[:1]) == 1


def test_the_interval_of_equal_embryos_is_students(rng):
    values, embryos = rng.normal(size=(20, 1)), np.arange(20) % 5
    means = [values[embryos == embryo].mean() for embryo in range(5)]
    margin = jackknife_margin(without_each_embryo(values, embryos))
    assert margin == pytest.approx(stats.t.ppf(0.975, 4) * stats.sem(means))


def test_the_pool_spans_all_abundances_with_no_gene_twice(rng):
    abundances = rng.lognormal(0, 2, 1000)
    pool = control_pool(abundances, np.arange(1000))
    assert len(set(pool)) == POOL
    assert {abundances.argmin(), abundances.argmax()} <= set(pool)


def test_controls_are_other_genes_of_like_abundance(removal, cells, tokens):
    group = cell_group(removal, cells, np.ones(len(cells), dtype=bool), **OPTIONS)
    genes = tokens.vocabulary.tokens_of([FACTOR, "gene15"])
    controls = np.array(group.controls(genes))
    assert len(controls) > 30
    assert not np.isin(controls, genes).any()
    assert (controls[:, 0] != controls[:, 1]).all()
    assert 2 / 3 < group.abundances[controls].mean() / group.abundances[genes].mean() < 3 / 2


def test_a_planted_module_falls_without_its_factor_and_nothing_changes():
    adata = tiny_atlas().copy()
    effects = em.knockout(adata, FACTOR, trained_model())
    assert list(effects.columns[:3]) == ["gene", "effect", "fdr"]
    assert effects["effect"].abs().is_monotonic_decreasing
    assert FACTOR not in set(effects["gene"])
    own = effects[effects["gene"].isin(module_of(FACTOR))]
    assert (own.index < len(own)).mean() > 0.5
    assert (own["high"] < 0).all()
    assert (own["fdr"] < 0.05).mean() > 0.5
    assert (adata.X != tiny_atlas().X).nnz == 0
    pd.testing.assert_frame_equal(adata.obs, tiny_atlas().obs)


def test_a_factor_with_shuffled_counts_has_no_discovery_though_the_model_knows_it(rng):
    adata = tiny_atlas().copy()
    counts, column = adata.X.toarray(), adata.var_names.get_loc(FACTOR)
    counts[:, column] = rng.permutation(counts[:, column])
    adata.X, adata.obs = sparse.csr_matrix(counts), adata.obs.drop(columns="embryo")
    effects = em.knockout(adata, FACTOR, trained_model())
    assert effects["fdr"].min() > 0.05
    assert effects[["low", "high"]].isna().all(axis=None)


def test_a_masked_token_model_gives_signed_effects_and_is_labelled(caplog):
    training = SETTINGS["training"] | {"task": "masked_tokens", "epochs": 1}
    model = em.train(tiny_atlas(), **SETTINGS | {"training": training, "gate": {"min_gain": None}})
    with caplog.at_level("INFO"):
        effects = em.knockout(tiny_atlas(), FACTOR, model)
    own = effects[effects["gene"].isin(module_of(FACTOR))]
    assert (own["effect"] < 0).all()
    assert (own.index < len(own)).mean() > 0.5
    assert "masked-token model" in caplog.text


def test_python_gives_the_screens_numbers_whatever_else_is_screened(screened, cells):
    stages = {stage: list(rows["time"].unique()) for stage, rows in cells.groupby("stage")}
    settings = {"stages": stages, "mask": {"cells": 60}, "seed": 3}
    effects = em.knockout(tiny_atlas(), FACTOR, trained_model(), stage="late", **settings)
    expected = screened.stages.query("knockout == @FACTOR and stage == 'late'")
    columns = ["gene", "effect", "low", "high", "fdr"]
    pd.testing.assert_frame_equal(
        effects[columns], expected[columns].reset_index(drop=True), rtol=1e-3
    )
    shifts = gene_shifts(effects, stage="late", min_cells=10)
    assert shifts["excess"].is_monotonic_decreasing
    assert shifts["n_cells"].between(10, 60).all()
    assert shifts["gene"].head(5).isin(module_of(FACTOR)).mean() > 0.5


def test_the_summary_and_the_figure_say_when_nothing_beats_the_controls(screened):
    summary = screened.summary.set_index(["knockout", "name"])
    assert summary.loc[HOUSEKEEPER].index.tolist() == ["early", "late", "odd"]
    assert set(summary.loc[HOUSEKEEPER, "result"]) == {"Nothing beats the controls."}
    found = screened.stages.query("knockout == @FACTOR and stage == 'late' and fdr < 0.05")
    assert summary.loc[(FACTOR, "late"), "down"] == (found["effect"] < 0).sum() > 0
    assert screened.cell_types.groupby("knockout").size().tolist() == [50, 50]
    figure = draw(effects=screened.stages, summary=screened.summary)
    assert {label.get_text() for label in figure.axes[0].get_yticklabels()} & module_of(FACTOR)
    assert figure.axes[2].texts[0].get_text() == "Nothing beats the controls."
    assert "association" in figure.get_suptitle()


def test_an_atlas_with_no_stages_is_one_group_and_an_empty_group_is_not_tested(removal, cells):
    table = cells[["embryo"]].assign(cell_type=np.where(removal.tokens.kept, None, "damaged"))
    found = screen(removal, table, genes=[FACTOR], stages=[], **OPTIONS)
    assert set(found.stages["stage"]) == {"all"}
    assert found.cell_types.empty
    assert found.summary["result"].iloc[-1].startswith("Not tested: only 0 cell(s)")


def test_a_gene_that_no_cell_has_gives_an_empty_table_and_says_why(caplog):
    adata = tiny_atlas()[:50, tiny_atlas().var_names != FACTOR]
    effects = em.knockout(adata, FACTOR, trained_model())
    assert effects.empty
    assert "fdr" in effects
    assert f"{FACTOR}: Not tested: only 0 cell(s) hold it" in caplog.text


def test_mistakes_are_named():
    adata, model = tiny_atlas()[:50].copy(), trained_model()
    with pytest.raises(em.InputError, match=f"Did you mean '{FACTOR}'"):
        em.knockout(adata, FACTOR.swapcase(), model)
    with pytest.raises(em.InputError, match="no gene to mask"):
        em.knockout(adata, [], model)
    with pytest.raises(em.InputError, match="`stages` has no 'late'"):
        em.knockout(adata, FACTOR, model, stage="late")
    with pytest.raises(em.InputError, match="Did you mean 'embryo'"):
        em.knockout(adata, FACTOR, model, columns={"embryo": "embryos"})
    with pytest.raises(em.InputError, match="does not use the setting `training`"):
        em.knockout(adata, FACTOR, model, training={"epochs": 2})
    adata.X = adata.X.log1p()
    with pytest.raises(em.InputError, match="raw counts"):
        em.knockout(adata, FACTOR, model)


def test_cells_with_a_gene_are_counted_by_stage_after_quality_control():
    ids = np.array([[2, 3], [2, 0], [3, 2], [3, 0]])
    tokens = Tokens(ids, np.array([True, True, False, True]), Vocabulary(["NA", "x"], np.ones(2)))
    table = cells_with_genes(tokens, pd.Series(list("aabb")), stages="ab", genes=["NA", "x"])
    assert table.values.tolist() == [["a", "NA", 2], ["a", "x", 1], ["b", "NA", 0], ["b", "x", 1]]


def test_each_side_of_a_trial_gets_its_own_impact(tokens):
    encoder, (first, second) = trained_model().encoder(), np.flatnonzero(tokens.lengths > 9)[:2]
    sides = {"masked": [[0], [1, 2]], "control": [[], [7, 8]], "rank_control": [[], [0, 3]]}
    trials = pd.DataFrame({"row": [first, second]} | sides)
    table = with_impacts(encoder, tokens, trials)
    cells = np.array([first, second, second, second])
    a, b, c, d = impacts(
        encoder, tokens.ids, cells, [[0], [1, 2], [7, 8], [0, 3]], levels=tokens.levels
    )
    measured = table[["impact", "control_impact", "rank_impact", "n_masked"]]
    np.testing.assert_allclose(measured, [[a, np.nan, np.nan, 1], [b, c, d, 2]])
    assert with_impacts(encoder, tokens, trials[:0]).empty
