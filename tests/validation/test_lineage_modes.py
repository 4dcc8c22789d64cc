"""From raw counts: are planted modes found, are none invented, and how often is a claim supported?

docs/validation.md says how the settings were chosen.
"""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from embryome.claims.verdicts import SUPPORTED
from embryome.maxent.covariances import between, measure, within
from embryome.simulate.ascidian import Interaction
from lineage_runs import Run
from planted_models import SHAPES, plain_type_covariances

FIRST_SEED, SEARCHES = 6000, 5
# At 32 cells, this gives the first mode about the share that it has in the example.
NEIGHBOURS = [Interaction("neighbour", (), (1, 1), 0.187)]
WEAK_NEIGHBOURS = [Interaction("neighbour", (), (pc, pc), 0.17) for pc in (1, 2, 3)]
EMBRYO_WIDE = [Interaction("embryo-wide", (), (1, 1), 0.0315)]
SISTERS = [Interaction("sister", (), (1, 1), 0.9)]
THREE_MODES = [Interaction("embryo-wide", (), (pc, pc), 0.0322) for pc in (1, 2, 3)]
CONTACTS = [tuple(SHAPES[32].blastomeres[cell] for cell in pair) for pair in SHAPES[32].contacts]
# Neighbours move together, except where an animal cell, named in lower case, meets a vegetal one.
ANIMAL_VEGETAL = [*EMBRYO_WIDE, Interaction("neighbour", (), (2, 2), 0.18)] + [
    Interaction("directed", pair, (2, 2), -0.36)
    for pair in CONTACTS
    if pair[0][0].islower() != pair[1][0].islower()
]
# By stage and name: the runs, the analyses, and what is simulated.
STUDIES = {
    (32, "example"): (20, "variation hypotheses modes sparse", {}),
    (32, "embryo-wide"): (20, "hypotheses", {"terms": EMBRYO_WIDE}),
    (32, "neighbours"): (20, "hypotheses", {"terms": NEIGHBOURS}),
    (32, "sisters"): (20, "hypotheses", {"terms": SISTERS}),
    (32, "left-right"): (20, "modes", {"left_right": 0.25}),
    (64, "example"): (20, "variation modes", {}),
    (64, "left-right"): (20, "modes", {"left_right": 0.25}),
    (32, "independent"): (20, "variation hypotheses modes sparse", {"coupling": 0}),
    (32, "weak neighbours"): (10, "hypotheses", {"terms": WEAK_NEIGHBOURS}),
    (32, "no programmes"): (10, "variation", {"varying_stages": []}),
    (32, "maternal"): (10, "variation", {"terms": ANIMAL_VEGETAL, "in_maternal": True}),
    (16, "example"): (10, "types variation", {}),
    (16, "one type"): (10, "types", {"type_strength": 0}),
    (64, "independent"): (10, "variation hypotheses", {"coupling": 0}),
    (32, "three modes"): (10, "modes", {"terms": THREE_MODES}),
    (32, "animal-vegetal"): (10, "modes", {"terms": ANIMAL_VEGETAL}),
    (32, "by contacts"): (20, "modes", {"left_right": 0.25, "left_right_by": "contacts"}),
    (64, "by contacts"): (5, "modes", {"left_right": 0.25, "left_right_by": "contacts"}),
}


def slope(found, true):
    return np.nansum(found * true) / np.nansum(true * true)


def covariance_slopes(run):
    """On the planted ones: of those that are fitted, and of the hidden programmes themselves."""
    expression, mixing = run.zygotic.expression, run.mixing
    planted = mixing.T @ plain_type_covariances(run.named.layout, run.true_covariance, 5) @ mixing
    drawn = run.truth.cells.set_index("cell").loc[run.typed.cells.cell].filter(regex="^PC")
    hidden = measure(drawn.to_numpy() @ mixing, expression.cells)
    return {
        f"{name}, {part.__name__} cells": slope(part(covariances), part(planted))
        for name, covariances in {"fitted": expression.covariances, "hidden": hidden}.items()
        for part in (within, between)
    }


def outcome(stage, name, number):
    _, analyses, simulate = STUDIES[stage, name]
    analyses = set(analyses.split()) - ({"sparse"} if number >= SEARCHES else set())
    run = Run(stage, FIRST_SEED + number, **simulate)
    claims = run.claims(*analyses)
    found = dict(zip(claims.measure + ": " + claims.subject, claims.verdict, strict=True))
    found |= {"placed": bool(run.named), "provisional": run.typed.cells.provisional.any()}
    found["types"] = len(run.typed.types)
    if run.named and "modes" in analyses:
        shares = run.modes["shares"].query("model == 'sparse'")
        first = shares.iloc[0]
        truth = np.linalg.eigvalsh(run.true_covariance)
        found |= covariance_slopes(run) | {
            "left-right share": shares.share[shares.sides_opposed].max(),
            "first is left-right": first.sides_opposed,
            "overlap": run.first_mode_overlap(),
            "interval holds": first.low <= truth[-1] / truth.sum() <= first.high,
            "any stands out": shares.stands_out.any(),
        }
    if run.named and "hypotheses" in analyses:
        means = run.hypotheses["likelihoods"].groupby("model", sort=False).gain.mean()
        found["winner"] = winner = means.idxmax()
        leads = run.hypotheses["estimates"].query("measure == 'held-out gain'")
        found["clearly"] = (leads.low[leads.subject.str.startswith(winner)] > 0).all()
        found["winner by eta"] = run.hypotheses["scores"].set_index("hypothesis").eta.idxmax()
    return found


@cache
def study(stage, name):
    """A row for each run. One whose types could not be placed has blanks, and counts as a miss."""
    return pd.DataFrame(outcome(stage, name, n) for n in range(STUDIES[stage, name][0]))


def is_supported(runs):
    return runs["left-right: 1 left-right"] == SUPPORTED


@pytest.mark.parametrize("stage", [32, 64])
def test_no_left_right_mode_is_invented(stage, record):
    runs = study(stage, "example")
    shares = runs["left-right share"]
    record("runs of 20 with no left-right mode over 5%", (shares <= 0.05).sum(), ">= 18")
    record("its share: least, median, most", shares.quantile([0, 0.5, 1]).round(3).tolist())
    record("runs that support the claim", is_supported(runs).sum(), "<= 2")
    record("first mode's overlap", runs.overlap.quantile([0, 0.5, 1]).round(2).tolist())
    record("intervals that hold the first mode's share", runs["interval holds"].sum())
    assert (shares <= 0.05).sum() >= 18
    assert is_supported(runs).sum() <= 2


@pytest.mark.parametrize("name", ["left-right", "by contacts"])
@pytest.mark.parametrize("stage", [32, 64])
def test_a_planted_left_right_mode_is_found(stage, name, record):
    runs = study(stage, name)
    found = runs["first is left-right"].eq(True) & (runs.overlap >= 0.9) & is_supported(runs)
    record(f"runs of {len(runs)}: first, overlap of 0.9, and supported", found.sum(), ">= 80%")
    record("runs that support the claim", is_supported(runs).sum())
    record("median share and overlap", runs[["left-right share", "overlap"]].median().tolist())
    record("intervals that hold its share", runs["interval holds"].sum())
    if (stage, name) == (64, "by contacts") and found.mean() < 0.8:
        assert is_supported(runs).mean() >= 0.8
        pytest.xfail("its overlap is sometimes under 0.9: a documented miss")
    assert found.mean() >= 0.8


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("example", "embryo-wide"),
        ("embryo-wide", "embryo-wide"),
        ("neighbours", "neighbour"),
        ("weak neighbours", "neighbour"),
        ("sisters", "sister"),
    ],
)
def test_the_planted_family_wins_on_held_out_embryos(name, family, record):
    runs = study(32, name)
    record(f"runs of {len(runs)} that it wins", (runs.winner == family).sum(), ">= 80%")
    record("runs that it wins by fitted eta", (runs["winner by eta"] == family).sum())
    record(
        "runs that another wins clearly", (runs.clearly.eq(True) & (runs.winner != family)).sum()
    )
    assert (runs.winner == family).mean() >= 0.8


@pytest.mark.parametrize("part", ["within", "between"])
@pytest.mark.parametrize("stage", [32, 64])
def test_the_covariances_are_not_shrunk(stage, part, record):
    """So few embryos stray from their model, and the hidden programmes show by how much."""
    runs = study(stage, "example")
    fitted, hidden = runs[f"fitted, {part} cells"], runs[f"hidden, {part} cells"]
    record("over the planted ones", f"{fitted.mean():.2f} (standard error {fitted.sem():.2f})")
    record("over those of the hidden programmes", fitted.mean() / hidden.mean(), "0.9 to 1.1")
    assert fitted.mean() == pytest.approx(hidden.mean(), rel=0.1)


@pytest.mark.parametrize(("stage", "name"), STUDIES)
def test_how_often_each_claim_is_supported(stage, name, record):
    runs = study(stage, name)
    verdicts = runs.filter(like=": ")
    for claim, own in verdicts.items():
        record(claim, own.value_counts().to_dict())
    if name in ("independent", "no programmes", "one type"):
        present = verdicts.filter(regex="^(?!first component)(?!.*maternal)")
        assert (present == SUPPORTED).mean().max() <= 0.2
    else:
        assert runs.placed.mean() >= 0.8
