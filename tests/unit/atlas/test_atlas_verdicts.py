"""Each rule for a verdict, on tables with a planted answer."""

import numpy as np
import pandas as pd
import pytest

from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.hourglass import Draws
from embryome.claims.atlas_model import overfitting_claim, shortcut_claim
from embryome.claims.atlas_networks import waist_claim
from embryome.claims.atlas_perturbation import (
    EXCESS,
    NO_PEAK,
    REDUCED,
    SIMILAR,
    perturbation_claims,
)
from embryome.claims.atlas_rows import COUNTS_DISAGREE
from embryome.claims.atlas_similarity import domain_calls, enrichment_claims, trend_claim
from embryome.claims.verdicts import NOT_SUPPORTED, NOT_TESTED, SUPPORTED, UNDERPOWERED, Claim

DIP, FLAT, PEAK, FALL = [5, 3, 5], [5, 5, 5], [5, 7, 5], [7, 5, 3]


def waist(changes, *, measure="clustering", embryos=8):
    means = dict.fromkeys([names.PERMUTED, names.REWIRED, names.RANK_PROXIMITY], FLAT)
    rng = np.random.default_rng(0)
    rows = [
        (control, draw, order, mean + 0.1 * rng.normal())
        for control, stages in (means | {names.BALANCED: DIP} | changes).items()
        for draw in range(19)
        for order, mean in enumerate(stages)
    ]
    table = pd.DataFrame(rows, columns=["control", "draw", "stage_order", measure])
    draws = Draws(table, np.array([8, embryos, 20]), embryos // 2, replicates=28 + embryos)
    return waist_claim(draws, measure, np.array(DIP, float), focus=1)


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, SUPPORTED),
        ({names.COEXPRESSION: DIP, names.UNTRAINED: DIP, f"{names.SEED} 1": DIP}, SUPPORTED),
        ({names.BALANCED: FLAT}, UNDERPOWERED),
        ({names.BALANCED: FALL}, NOT_SUPPORTED),
        ({names.PERMUTED: DIP}, UNDERPOWERED),
        ({names.REWIRED: [5, 2, 5]}, UNDERPOWERED),
        ({names.RANK_PROXIMITY: [5, 2, 5]}, UNDERPOWERED),
        ({f"{names.SEED} 1": PEAK}, UNDERPOWERED),
        ({f"{names.SEED} 1": [5, 4.8, 5], f"{names.SEED} 2": DIP}, UNDERPOWERED),
        ({names.UNTRAINED: FLAT}, UNDERPOWERED),  # a model's network, from one training seed
    ],
)
def test_a_waist_must_pass_every_control(changes, verdict):
    assert waist(changes).verdict == verdict


@pytest.mark.parametrize(("measure", "shape"), [("alpha", PEAK), ("modularity", FALL)])
def test_each_measure_has_its_own_shape(measure, shape):
    claim = waist({names.BALANCED: shape}, measure=measure)
    assert (claim.verdict, claim.observed) == (SUPPORTED, pytest.approx(2, abs=0.1))
    assert waist({}, measure=measure).verdict == NOT_SUPPORTED


def test_two_embryos_cannot_support_a_waist():
    claim = waist({}, embryos=2)
    assert claim.verdict == UNDERPOWERED
    assert claim.to_settle.startswith("At least 3 embryos in the poorest stage")


def trend_tables(slopes, statistic="slope of domain"):
    """One model's, from the slope of each name at each depth. An interval reaches 1 each way."""
    rows = [(*key, slope, slope - 1, slope + 1) for key, slope in slopes.items()]
    trends = pd.DataFrame(rows, columns=["name", "depth", "value", "low", "high"])
    return {
        "trends": trends.assign(statistic=statistic, cells=90, embryos=9),
        "cells": pd.DataFrame({"embryo": ["a", "b"], "time": ["1h", "2h"]}),
        "domains": pd.DataFrame({"domain": trends["name"].unique()}),
    }


@pytest.mark.parametrize(
    ("by_model", "counts", "verdict", "words"),
    [
        ([-2, -2.1, -1.9], -2, SUPPORTED, "90 cells, 9 embryos, 3 trained models"),
        ([-2], -2, UNDERPOWERED, "Models from further seeds"),
        ([-2, -6, -1.1], -2, UNDERPOWERED, "the models differ more than the embryos"),
        ([-0.5] * 3, -2, UNDERPOWERED, "About 37 embryos in place of 9"),
        ([-2] * 3, -1.02, UNDERPOWERED, COUNTS_DISAGREE),
        ([-2] * 3, 0, UNDERPOWERED, COUNTS_DISAGREE),
        ([-2] * 3, 2, NOT_SUPPORTED, COUNTS_DISAGREE),
        ([2] * 3, -2, NOT_SUPPORTED, "As sequenced: -2"),
        ([np.nan] * 3, -2, NOT_TESTED, "too few time points"),
    ],
)
def test_a_trend_must_hold_at_equal_depth_over_models_and_in_the_counts(
    by_model, counts, verdict, words
):
    others = {("NA", "sequenced"): -2, ("NA", "counts"): counts}
    models = [trend_tables(others | {("NA", "equal"): slope}) for slope in by_model]
    claim = trend_claim(models, "slope of domain", "NA", Claim("", ""), sign=-1)
    assert claim.verdict == verdict
    assert claim.observed == pytest.approx(np.mean(by_model), nan_ok=True)
    assert words in f"{claim.control} {claim.rests_on} {claim.to_settle}"


def test_a_domain_that_no_claim_names_needs_a_clearer_trend():
    slopes = dict.fromkeys("abcdef", 1.1) | {"g": -2}
    tables = trend_tables({(k, d): v for k, v in slopes.items() for d in ("equal", "counts")})
    calls = domain_calls([tables] * 2, claimed=["a"])
    assert calls["call"].tolist() == ["rising", *["no clear trend"] * 5, "falling"]


def test_absent_housekeeping_terms_are_not_blamed_on_the_time_points():
    models = [trend_tables({("go", "equal"): 2}, "slope of developmental terms")] * 2
    rises, peaks, *housekeeping = enrichment_claims(models, peak_time="2dpf")
    assert rises.verdict == SUPPORTED
    assert "Set `claims.peak_time`" in peaks.control
    assert [c.control[:32] for c in housekeeping] == ["Not tested: no housekeeping term"] * 2


def perturbation_verdicts(*, impact, excess, by_rank):
    def table(excesses):
        rng = np.random.default_rng(0)
        rows = [
            (
                scheme,
                size,
                order,
                f"{order}-{embryo}",
                9,
                *rng.normal([impact[order], excesses[order]], 0.02),
            )
            for scheme in ("hub", "random", "multi_hit")
            for size in (10, 16)
            for order in range(3)
            for embryo in range(6)
        ]
        columns = ["scheme", "size", "stage_order", "embryo", "n_cells", "impact", "excess"]
        return pd.DataFrame(rows, columns=columns)

    tables = {"perturbation": table(excess), "by_rank": table(by_rank), "design": range(3)}
    found = {c.claim: c.verdict for c in perturbation_claims([tables] * 2, focus=1, margin=0.1)}
    return [found[claim.claim] for claim in (EXCESS, REDUCED, SIMILAR, *NO_PEAK.values())]


def test_the_papers_perturbations_are_supported_unless_rank_explains_them():
    yes, no, untested = SUPPORTED, NOT_SUPPORTED, NOT_TESTED
    planted = {"impact": FLAT, "excess": [2, 2, 1], "by_rank": [2, 2, 1]}
    assert perturbation_verdicts(**planted) == [yes, yes, yes, yes, untested, yes]
    by_rank = planted | {"by_rank": [-2, -1, -0.5]}
    assert perturbation_verdicts(**by_rank)[:3] == [no, no, no]
    assert perturbation_verdicts(**planted | {"impact": PEAK})[3:] == [no, untested, no]


def losses(*, model, swapped, training=6.0):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"set": ["held out", "training"] * 100, "embryo": np.arange(200) // 20})
    means = {
        "validation_loss": np.tile([model, training], 100),
        "swapped_context_loss": swapped,
        "rank_baseline_loss": 6.5,
        "swapped_rank_baseline_loss": 6.8,
    }
    return table.assign(tokens=9, **{k: rng.normal(v, 0.05, 200) for k, v in means.items()})


@pytest.mark.parametrize(
    ("model", "swapped", "verdict"),
    [(6, 7, SUPPORTED), (6, 6.1, NOT_SUPPORTED), (7, 8, NOT_SUPPORTED)],
)
def test_a_model_that_only_reads_rank_better_has_learned_no_more(model, swapped, verdict):
    table = losses(model=model, swapped=swapped)
    claim = shortcut_claim(table, resamples=200, rng=np.random.default_rng(0))
    assert (claim.verdict, claim.observed) == (verdict, pytest.approx(6.5 - model, abs=0.03))


@pytest.mark.parametrize(("training", "verdict"), [(6, SUPPORTED), (5, NOT_SUPPORTED)])
def test_overfitting_is_seen(training, verdict):
    table, rng = losses(model=6, swapped=7, training=training), np.random.default_rng(0)
    claim = overfitting_claim(table, margin=0.02, is_pretrained=False, resamples=200, rng=rng)
    assert (claim.verdict, claim.observed) == (verdict, pytest.approx(6 - training, abs=0.03))
