"""The verdicts on the collective-modes paper, from tables whose right reading is known."""

from dataclasses import fields, replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.claims.lineage import RULES, judge
from embryome.claims.lineage_evidence import Evidence, Tables
from embryome.claims.verdicts import (
    NOT_SUPPORTED,
    NOT_TESTED,
    SUPPORTED,
    UNDERPOWERED,
    claims_table,
)
from embryome.tables import read_table

PROJECT = Path(__file__).parents[3]
PAPER = read_table(PROJECT / "resources/collective_modes_claims.tsv", text=["paper"])
INF, NAN = np.inf, np.nan
TESTS = ("across embryos", "within embryos")


def stage_as_in_the_paper(stage):
    """Tables in which every value is the paper's, with a narrow interval."""
    is_late = stage >= 32
    found = {("cell types", "all"): 5, ("eta gain", "neighbour over embryo-wide"): 0.13}
    found |= {("first component", "zygotic"): 0.3 if is_late else 0.05}
    found |= {("first component", "maternal"): 0.3, ("terms", "eta 0.9"): 12}
    found |= {(test, "zygotic"): 0.4 * is_late for test in TESTS}
    found |= {(test, "maternal"): 0 for test in TESTS}
    etas = {"none": 0.5, "embryo-wide": 0.85, "sister": 0.55, "neighbour": 0.9}
    found |= {("eta", name): eta for name, eta in etas.items()}
    found |= {("contacts", "sisters"): 3, ("contacts", "animal-vegetal"): 0}
    found |= {("mode share", "first 3"): 0.85, ("mode axis", "1 left-right"): 0.9}
    found |= {("mode axis", "2 animal-vegetal"): 0.7}
    gains = {"modes over none": 9} | {
        f"{name} over {other}": 20 * (etas[name] - etas[other])
        for name, other in permutations(etas, 2)
    }
    found |= {("held-out gain", subject): gain for subject, gain in gains.items()}
    p = {"zygotic": 0.01 if is_late else 0.5, "maternal": 0.5}
    tables = {
        "signal": [{"signal": is_late, "p": p["zygotic"], "embryos": 14}],
        "classes": [{"basis": "zygotic genes", "exploratory": False}],
        "components": [
            {"gene_class": genes, "pcs": 5, "above_null": 5 * (is_late or genes == "maternal")}
            | {"cells": 14 * stage, "provisional": False}
            for genes in p
        ],
        "tests": [
            {"gene_class": genes, "test": test, "reference": reference, "p": p[genes]}
            for genes in p
            for test in TESTS
            for reference in ("calibrated", "shuffled")
        ],
        "estimates": [
            {"measure": m, "subject": s, "observed": x, "low": x - 0.02, "high": x + 0.02}
            | {"chance": 0.1}
            for (m, s), x in found.items()
        ],
        "held_out": [{"model": m, "terms": 0, "eta_held_out": x - 0.2} for m, x in etas.items()]
        + [{"model": "sparse", "terms": n, "eta_held_out": 0.3 + n / 30} for n in (0, 12)],
        "trees": [{"outcome": "split", "provisional": False}] * 3,
        "sides": [
            {"share": 0.4, "null_median": 0.05, "draws": 39, "p": 0.025}
            | {"passed": True, "could_lead": True}
        ],
        "consistency": [{"share": 0.07, "share_rotated_high": 0.01}] * 3,
    }
    return {name: pd.DataFrame(rows).assign(stage=str(stage)) for name, rows in tables.items()}


STAGES = [stage_as_in_the_paper(stage) for stage in (8, 16, 32, 64)]
AGREEING = Tables(**{n: pd.concat([s[n] for s in STAGES], ignore_index=True) for n in STAGES[0]})


def verdicts(tables):
    return claims_table(judge(PAPER, tables, alpha=0.05))


def test_the_papers_own_values_are_supported_unless_they_can_only_be_refuted():
    expected = np.where(PAPER.rule == "refutable", UNDERPOWERED, SUPPORTED)
    assert verdicts(AGREEING).verdict.tolist() == expected.tolist()


def test_with_no_data_every_claim_says_why_it_has_no_test():
    claims = verdicts(Tables(*(pd.DataFrame() for _ in fields(Tables))))
    assert (claims.verdict == NOT_TESTED).all()
    assert claims.control[PAPER.rule != "all"].str.contains("no embryos of").all()


@pytest.mark.parametrize("high", [0.5, NAN])
def test_a_test_that_finds_nothing_supports_no_absence(high):
    claims = verdicts(replace(AGREEING, estimates=AGREEING.estimates.assign(high=high)))
    assert set(claims.verdict[PAPER.rule.isin(["absent", "all"])]) == {UNDERPOWERED}


def test_signal_where_the_paper_has_none_refutes_the_row_and_its_summary():
    tests = AGREEING.tests.assign(p=lambda t: t.p.mask(t.stage == "16", 0.01))
    claims = verdicts(replace(AGREEING, tests=tests))
    refuted = PAPER.group.notna() & ((PAPER.stage == "16") | (PAPER.rule == "all"))
    assert ((claims.verdict == NOT_SUPPORTED) == refuted).all()


IS_GAIN = AGREEING.estimates.measure == "held-out gain"
NO_GAINS = {
    "held_out": AGREEING.held_out.assign(eta_held_out=0.3),
    "estimates": AGREEING.estimates.assign(low=AGREEING.estimates.low.mask(IS_GAIN, -1)),
}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"signal": AGREEING.signal.assign(signal=False)}, "o collective signal"),
        ({"classes": AGREEING.classes.assign(exploratory=True)}, "Exploratory"),
        ({"components": AGREEING.components.assign(pcs=0, problem="too few")}, ": too few."),
        (NO_GAINS, "held-out"),
        ({"estimates": AGREEING.estimates.assign(low=NAN, high=NAN)}, "no interval"),
    ],
)
def test_a_model_in_doubt_supports_nothing(changes, reason):
    about_models = PAPER.rule.isin(["within", "refutable"])
    claims = verdicts(replace(AGREEING, **changes))[about_models]
    assert claims.verdict.isin([UNDERPOWERED, NOT_TESTED]).all()
    assert claims.control.str.contains(reason, regex=False).all()
    assert ((claims.to_settle != "") == (claims.verdict == UNDERPOWERED)).all()


def test_a_provisional_split_supports_no_count_of_types():
    trees = AGREEING.trees.assign(provisional=[False, False, True] * 4)
    claim = verdicts(replace(AGREEING, trees=trees)).iloc[0]
    assert claim.verdict == UNDERPOWERED
    assert "shuffled cells: 2." in claim.control
    assert "gap varies: 1." in claim.control


@pytest.mark.parametrize(
    ("cosine", "passed", "could_lead", "verdict"),
    [
        (0.9, True, True, SUPPORTED),
        (0.9, False, True, UNDERPOWERED),
        (0.0, False, True, UNDERPOWERED),
        (0.0, False, False, NOT_SUPPORTED),
    ],
)
def test_the_left_right_claim_rests_on_its_own_test(cosine, passed, could_lead, verdict):
    estimates = AGREEING.estimates.copy()
    estimates.loc[estimates.subject == "1 left-right", ["observed", "low", "high"]] = cosine
    sides = AGREEING.sides.assign(passed=passed, could_lead=could_lead)
    silent = AGREEING.signal.assign(signal=False)
    claims = verdicts(replace(AGREEING, estimates=estimates, sides=sides, signal=silent))
    assert claims.verdict[PAPER.measure == "left-right"].item() == verdict


@pytest.mark.parametrize(
    ("rule", "found", "limits", "verdict"),
    [
        ("present", (0.02, 0, 0.05, False), (0.1, INF), NOT_SUPPORTED),
        ("present", (0.02, 0, 0.3, False), (0.1, INF), UNDERPOWERED),
        ("within", (0.5, 0.3, 0.7, True), (0.8, INF), NOT_SUPPORTED),
        ("within", (0.9, 0.7, 1, True), (0.8, INF), UNDERPOWERED),
        ("within", (NAN, 41, INF, True), (1, 34), NOT_SUPPORTED),
        ("lower bound", (4, 4, 4, True), (5, 5), UNDERPOWERED),
        ("lower bound", (6, 6, 6, True), (5, 5), NOT_SUPPORTED),
        ("lower bound", (6, 5, 6, True), (5, 5), UNDERPOWERED),
        ("refutable", (0, 0, 0.2, True), (0.7, INF), NOT_SUPPORTED),
    ],
)
def test_the_rules(rule, found, limits, verdict):
    assert RULES[rule](Evidence("", *found), *limits) == verdict


@given(st.sampled_from(list(RULES)), st.floats(0, 1), st.floats(0, 1), st.booleans())
def test_a_wider_interval_never_makes_a_verdict(rule, value, reach, passed):
    narrow, wide = (
        RULES[rule](Evidence("", value, value - r, value + r, passed), 0.3, 0.7)
        for r in (reach / 4, reach)
    )
    assert wide in (narrow, UNDERPOWERED)
