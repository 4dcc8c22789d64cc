"""Against values from the functions of the paper's authors."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from embryome.maxent.model import Model
from embryome.maxent.modes import collective_modes
from embryome.maxent.ranking import schulze
from embryome.maxent.selection import penalty_path, zeroing_penalty
from embryome.maxent.terms import candidate_terms
from embryome.maxent.twins import find_twins, term_effects
from planted_models import ascidian_layout, named_term


def read_cases(folder):
    cases = {path.stem: json.loads(path.read_text()) for path in sorted(folder.glob("*.json"))}
    assert cases
    return cases


@pytest.fixture(scope="module")
def cases(shared):
    def build(case):
        layout = ascidian_layout(case["stage"], case["n_pcs"], case["cell_types"])
        terms = [
            named_term(case["stage"], t["family"].replace("bor", "bour"), t["cells"], t["pcs"])
            for t in case["terms"]
        ]
        model, couplings = Model.with_terms(layout, terms), np.array(case["within_cell_couplings"])
        cross = [block["value"] for block in sorted(case["cross"], key=lambda b: b["types"])]
        return SimpleNamespace(
            **case | {"terms": terms},
            layout=layout,
            model=model,
            parameters=model.pack(couplings, [term["value"] for term in case["terms"]]),
            without_terms=model.pack(couplings, np.zeros(len(terms))),
            target=np.array(case["within"] + cross),
        )

    return {name: build(case) for name, case in read_cases(shared / "reference/maxent").items()}


def test_maxent_covariances_loss_and_eigenvalues_match(cases):
    for case in cases.values():
        assert np.abs(case.model.covariances(case.parameters) - case.target).max() < 1e-9
        loss = case.model.evaluate(case.without_terms, case.target).loss
        assert loss == pytest.approx(case.loss_without_terms, rel=1e-9)
        variances = collective_modes(case.model, case.parameters).variances
        assert np.abs(variances[:5] - case.top_eigenvalues).max() < 1e-9


def test_maxent_gradient_matches_finite_differences(cases):
    for case in cases.values():
        model, at = case.model, case.without_terms
        differences = [
            model.evaluate(at + step, case.target).loss
            - model.evaluate(at - step, case.target).loss
            for step in 1e-6 * np.eye(len(at))
        ]
        gradient = model.gradient(model.evaluate(at, case.target))
        np.testing.assert_allclose(gradient, np.array(differences) / 2e-6, rtol=1e-6, atol=1e-10)


def test_maxent_candidates_span_few_dimensions(cases):
    case = cases["stage32"]
    model = Model.with_terms(case.layout, candidate_terms(case.layout))
    assert model.n_terms == 1080
    assert np.linalg.matrix_rank(term_effects(model, case.target)) == 505
    groups = find_twins(model, case.target, cosine=1 - 1e-9).groups
    assert (np.bincount(groups)[groups] > 1).sum() == 730


def test_maxent_true_terms_are_among_the_first_30_to_enter(cases):
    case = cases["stage32"]
    candidates = candidate_terms(case.layout)
    model = Model.with_terms(case.layout, candidates)
    penalties = zeroing_penalty(model, case.target) * np.geomspace(0.9, 1e-4, 40)
    entered = {}
    for result in penalty_path(model, case.target, penalties):
        entered |= dict.fromkeys(np.flatnonzero(result.parameters[model.n_within :]))
    first = {candidates[term] for term in list(entered)[:30]}
    assert len(first & set(case.terms)) >= 12


def test_schulze_ranks_match(shared):
    for case in read_cases(shared / "reference/schulze").values():
        assert schulze(np.array(case["ranks"])).tolist() == case["overall"]
