"""The power analysis, and the table of interactions that a user may give it."""

import numpy as np
import pandas as pd
import pytest

from embryome.errors import InputError
from embryome.inputs.given_model import read_given_model
from embryome.lineage.modes.placement import NamedLayout
from embryome.lineage.modes.power import Truth, p_values, recall
from embryome.maxent.covariances import between, measure, within
from embryome.maxent.model import Model, join_halves
from embryome.maxent.shuffles import ACROSS
from embryome.maxent.terms import Term, candidate_terms
from embryome.simulate.ascidian import INTERACTIONS, PROGRAMME_VARIANCES
from embryome.simulate.interactions import precision
from planted_models import SHAPES, ascidian_layout, small_layout

NAMED = NamedLayout(ascidian_layout(32, 1), SHAPES[32].blastomeres, [])
HEADER = "stage,family,cell_a,cell_b,pc_a,pc_b,partial_correlation\n"


def small_truth(missing=0.0):
    layout, terms = (
        small_layout(2),
        [Term("midline", (3,), (0, 0)), Term("directed", (1, 2), (0, 1))],
    )
    model, candidates = Model.with_terms(layout, terms), candidate_terms(layout)
    parameters = model.pack(np.array([np.eye(2)] * 3), [-0.6, 0.6])
    return Truth(model, parameters, [[candidates.index(term)] for term in terms], missing)


def test_samples_have_the_models_covariances():
    rng, truth = np.random.default_rng(0), small_truth(missing=0.2)
    expected = truth.model.covariances(truth.parameters)
    scores, cells = truth.sample(20_000, rng)
    assert len(scores) / 200_000 == pytest.approx(0.8, abs=0.01)
    assert measure(scores, cells) == pytest.approx(expected, abs=0.06)
    independent = measure(*truth.without_interactions().sample(20_000, rng))
    assert within(independent) == pytest.approx(within(expected), abs=0.06)
    assert np.abs(between(independent)).max() < 0.06


def test_power_grows_with_the_embryos_and_needs_interactions():
    rng, truth = np.random.default_rng(1), small_truth()

    def rejections(model, n_embryos):
        tests = [
            p_values(*model.sample(n_embryos, rng), shuffles=1, replicates=99, rng=rng)
            for _ in range(10)
        ]
        return sum(p["calibrated", ACROSS] <= 0.05 for p in tests)

    assert rejections(truth, 400) == 10
    assert rejections(truth, 4) <= 4
    assert rejections(truth.without_interactions(), 100) <= 2


def test_many_embryos_recall_every_term():
    sizes = {"draws": 4, "penalties": 4, "terms_at_weakest": 10, "twin_cosine": 0.99}
    rng, truth = np.random.default_rng(2), small_truth()
    assert recall(truth, 1000, **sizes, rng=rng) == 1
    by_chance = [recall(truth.without_interactions(), 1000, **sizes, rng=rng) for _ in range(5)]
    assert np.mean(by_chance) < 0.5


def test_a_given_model_is_the_one_that_the_simulator_plants(tmp_path):
    rows = [
        (32, term.family, *(*term.cells, "", "")[:2], *term.programmes, term.strength)
        for term in INTERACTIONS[32]
    ]
    table = pd.DataFrame([*rows, (64, "midline", "B7.6", "", 1, 1, 0.1)])
    (tmp_path / "model.csv").write_text(HEADER + table.to_csv(header=False, index=False))
    truth = read_given_model(tmp_path / "model.csv", "32", NAMED, PROGRAMME_VARIANCES)
    expected = precision(INTERACTIONS[32], SHAPES[32], np.array(PROGRAMME_VARIANCES))
    assert join_halves(truth.model.halves(truth.parameters)) == pytest.approx(expected)
    assert len(truth.members) == 12


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("16,sister,,,1,1,0.1", "no row whose stage is 32"),
        ("32,neighbor,,,1,1,0.1", "line 2.*Did you mean 'neighbour'"),
        ("32,midline,B9.9,,1,1,0.1", "no cell is 'B9.9'"),
        ("32,sister,,,0,1,0.1", "whole numbers from 1"),
        ("32,sister,,,1,1,strong", "between -1 and 1"),
        ("32,directed,A6.1,b6.8,1,1,0.1", "do not touch"),
        ("32,sister,,,1,2,0.1\n32,sister,,,2,1,0.1", "line 3: this repeats"),
        ("32,embryo-wide,,,1,1,0.5", "too strong"),
    ],
)
def test_a_faulty_model_is_explained(tmp_path, rows, message):
    (tmp_path / "model.csv").write_text(HEADER + rows)
    with pytest.raises(InputError, match=message):
        read_given_model(tmp_path / "model.csv", "32", NAMED, None)
