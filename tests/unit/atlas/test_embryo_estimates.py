"""Intervals over embryos: against textbook ones, and by how often they hold the truth."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from embryome.atlas.balance import draw_embryos
from embryome.atlas.estimates import (
    Estimate,
    contrast_of_draws,
    contrast_of_means,
    embryo_means,
    embryo_weights,
    from_resamples,
    least,
    over_models,
)
from embryome.atlas.similarity import resampled_trends as resampled
from embryome.atlas.similarity.cell_type_timing import compare_quartiles, timing_units
from embryome.atlas.similarity.pooling import pool_embryos
from embryome.atlas.similarity.slopes import row_medians, slopes

DIFFERENCE = np.array([1, -1])


def coverage(estimates, truth=0):
    return np.mean([each.low <= truth <= each.high for each in estimates])


def test_separate_embryos_get_welchs_interval_and_shared_ones_the_paired_one():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(12, 2)) * [1, 3] + rng.normal(size=(12, 1))
    paired = stats.ttest_rel(*values.T).confidence_interval()
    assert contrast_of_means(values, DIFFERENCE)[1:] == pytest.approx(tuple(paired))
    values[:5, 0] = values[5:, 1] = np.nan
    welch = stats.ttest_ind(values[5:, 0], values[:5, 1], equal_var=False).confidence_interval()
    assert contrast_of_means(values, DIFFERENCE)[1:] == pytest.approx(tuple(welch))


def test_two_embryos_give_a_value_but_no_interval():
    values = np.array([[3.0, 1], [5, 1]])
    for found in (
        contrast_of_means(values, DIFFERENCE),
        contrast_of_draws(values, DIFFERENCE, embryos=np.array([2, 9]), drawn=1),
        embryo_means(values[:, :1] - 1, np.arange(2), resamples=100, rng=np.random.default_rng(0))[
            0
        ],
    ):
        np.testing.assert_array_equal(found, [3, np.nan, np.nan])


def test_draws_of_half_the_embryos_give_an_interval_for_all_of_them():
    rng, sizes = np.random.default_rng(0), np.array([8, 20])
    stages, found = np.repeat([0, 1], sizes), []
    for _ in range(400):
        draws = draw_embryos(stages, draws=20, permuted=False, rng=rng)
        values = rng.normal(size=len(stages))[draws].mean(axis=2)
        found.append(contrast_of_draws(values, DIFFERENCE, embryos=sizes, drawn=4))
    assert 0.92 <= coverage(found) <= 0.985


def test_many_cells_do_not_narrow_the_interval_of_few_embryos():
    rng, embryos = np.random.default_rng(0), np.repeat(np.arange(8), 50)
    cells = [rng.normal(size=8)[embryos] + rng.normal(size=400) for _ in range(300)]
    found = [embryo_means(c[:, None], embryos, resamples=300, rng=rng)[0] for c in cells]
    assert 0.9 <= coverage(found) <= 0.985


def test_a_slopes_interval_holds_the_planted_slope():
    rng, times, found = np.random.default_rng(0), np.repeat(np.arange(10), 4), []
    for _ in range(150):
        similarity = 0.2 * times + rng.normal(size=40)
        table = pd.DataFrame(
            {"embryo": range(40), "t": times, "cells": 9, "similarity": similarity}
        )
        weights = embryo_weights(40, resamples=200, rng=rng)
        x, pooled, which = resampled.pooled_again(table, weights, by="t")
        found.append(from_resamples(slopes(x.to_numpy(float), pooled[which]), embryos=40))
    assert 0.9 <= coverage(found, 0.2) < 1


def test_the_least_of_several_is_above_zero_only_if_all_are():
    assert least([Estimate(1, 0.5, 1.5), Estimate(2, -1, 5)]) == (1, -1, 1.5)
    assert np.isnan(least([Estimate(1, 0.5, 1.5), Estimate()])).all()


def test_a_resample_equals_pooling_a_table_with_the_embryos_repeated():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"embryo": np.repeat([1, 2, 4], 7), "gene": list("abcdefg") * 3})
    table = table.assign(cells=rng.integers(1, 5, 21), similarity=rng.random(21), variance=0.0)
    table.loc[table["cells"] == 1, "similarity"] = np.nan
    weights = embryo_weights(6, resamples=20, rng=rng)
    genes, pooled, which = resampled.pooled_again(table, weights, by="gene")
    for counts, row, median in zip(weights, pooled[which], row_medians(pooled)[which], strict=True):
        repeated = table.loc[table.index.repeat(counts[table["embryo"]])]
        expected = pool_embryos(repeated, by=["gene"]).set_index("gene")["similarity"]
        np.testing.assert_allclose(row, expected.reindex(genes))
        np.testing.assert_allclose(median, expected.dropna().median())


def test_the_chance_of_being_later_is_figure_3s_u():
    rng = np.random.default_rng(0)
    times, similarity = rng.integers(6, size=40), rng.random(40)
    similarity[:3] = np.nan
    medians = pd.DataFrame({"cell_type": range(40), "time_order": times, "median": similarity})
    test = compare_quartiles(timing_units(medians), significance=0.05).iloc[0]
    (chance,) = resampled.chance_of_later(times[None].astype(float), similarity[None])
    assert chance == pytest.approx(test["u"] / (test["n_low"] * test["n_high"]))


def test_enrichment_is_the_mean_of_the_best_rank_sum_scores():
    rng = np.random.default_rng(0)
    similarity, sets = rng.random(60), [rng.permutation(60)[:size] for size in (5, 9, 14, 30)]
    scores = [stats.ranksums(similarity[s], np.delete(similarity, s)).statistic for s in sets]
    (found,) = resampled.top_enrichment(resampled.centred_ranks(similarity[None]), sets, top=2)
    assert found == pytest.approx(np.mean(sorted(scores)[-2:]))


def test_the_best_of_more_random_sets_scores_higher_but_not_beyond_permuted_genes():
    rng, raw, beyond = np.random.default_rng(0), [], []
    ranks = resampled.centred_ranks(rng.random((1, 400)))
    permuted = resampled.passed_on(ranks[0], rng.random((100, 400)))
    assert (np.sort(permuted) == np.sort(ranks)).all()
    for count in (12, 300) * 10:
        sets = [rng.permutation(400)[:20] for _ in range(count)]
        found, null = (resampled.top_enrichment(each, sets, top=10) for each in (ranks, permuted))
        raw.append(found[0])
        beyond.append(resampled.beyond_chance(found, null)[0])
    assert np.mean(raw[1::2]) > np.mean(raw[::2]) + 1
    assert np.reshape(beyond, (10, 2)).mean(axis=0) == pytest.approx([0, 0], abs=0.3)


@pytest.mark.parametrize("training", [0, 1, 5])
def test_an_interval_over_models_covers_the_embryos_and_the_training(training):
    rng, found = np.random.default_rng(0), []
    for _ in range(400):
        values = rng.normal() + training * rng.normal(size=3)
        found.append(over_models([Estimate(each, each - 1.96, each + 1.96) for each in values]))
    assert 0.92 <= coverage(found) < 1


def test_intervals_that_allow_for_their_number_all_hold_at_once():
    values = np.random.default_rng(0).normal(size=(400, 8))
    found = [[Estimate(x, x - 1.96, x + 1.96).among(8) for x in row] for row in values]
    assert 0.92 <= np.mean([coverage(row) == 1 for row in found]) <= 0.98
