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
from embryome.claims.atlas_similarity import at_both_depths, enrichment_claims
from embryome.claims.verdicts import NOT_SUPPORTED, SUPPORTED, UNDERPOWERED, Claim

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
    draws = Draws(table, np.array([8, embryos, 20]), embryos // 2)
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
        ({f"{names.SEED} 1": PEAK}, NOT_SUPPORTED),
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
    assert "only 2 embryo" in claim.control


@pytest.mark.parametrize(
    ("equal", "agrees", "verdict"),
    [
        ((-2, -3, -1), True, SUPPORTED),
        ((-2, -3, -1), False, UNDERPOWERED),
        ((0, -1, 1), True, UNDERPOWERED),
        ((np.nan,) * 3, True, UNDERPOWERED),
        ((2, 1, 3), True, NOT_SUPPORTED),
    ],
)
def test_a_trend_must_hold_at_equal_depth(equal, agrees, verdict):
    rows = [("slope", "NA", "sequenced", -2, -3, -1), ("slope", "NA", "equal", *equal)]
    trends = pd.DataFrame(rows, columns=["statistic", "name", "depth", "value", "low", "high"])
    claim = at_both_depths({"trends": trends}, "slope", "NA", Claim("", ""), sign=-1, agrees=agrees)
    assert (*claim[2:5], claim.verdict) == (-2, -3, -1, verdict)


def test_absent_housekeeping_terms_are_not_blamed_on_the_time_points():
    rows = {"library": "go", "category": "developmental", "time_order": range(5)}
    slope = {"statistic": "slope of developmental terms", "name": "go", "value": 2, "low": 1}
    tables = {
        "enrichment": pd.DataFrame(rows | {"mean_nes": range(5)}),
        "trends": pd.DataFrame(slope | {"high": 3, "depth": ["sequenced", "equal"]}),
    }
    rises, leads = enrichment_claims(tables)
    assert (rises.verdict, leads.verdict) == (SUPPORTED, UNDERPOWERED)
    assert leads.control.startswith("Not tested: no housekeeping term")


def perturbation_verdicts(*, impact, excess, by_rank):
    def table(excesses):
        rng = np.random.default_rng(0)
        rows = [
            (
                scheme,
                size,
                order,
                f"{order}-{embryo}",
                *rng.normal([impact[order], excesses[order]], 0.02),
            )
            for scheme in ("hub", "random", "multi_hit")
            for size in (10, 16)
            for order in range(3)
            for embryo in range(6)
        ]
        columns = ["scheme", "size", "stage_order", "embryo", "impact", "excess"]
        return pd.DataFrame(rows, columns=columns)

    tables = {"perturbation": table(excess), "by_rank": table(by_rank), "design": range(3)}
    found = {c.claim: c.verdict for c in perturbation_claims(tables, focus=1, margin=0.1)}
    return [found[claim.claim] for claim in (EXCESS, REDUCED, SIMILAR, *NO_PEAK.values())]


def test_the_papers_perturbations_are_supported_unless_rank_explains_them():
    yes, no, untested = SUPPORTED, NOT_SUPPORTED, UNDERPOWERED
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
