import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from embryome.atlas.perturbation import trials as schemes
from embryome.atlas.perturbation.design import factor_tokens, plan_perturbations
from embryome.atlas.perturbation.matching import matched_cells, matched_positions, nearest_in_rank
from embryome.atlas.perturbation.sensitivity import (
    embryo_interval,
    sensitivity,
    sensitivity_by_rank,
)
from embryome.errors import InputError
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from embryome.settings.defaults import dataset_settings


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def ragged(rng):
    """Cells of 40 genes, with every length from one token to 14."""
    ids = FIRST_GENE + rng.permuted(np.tile(np.arange(40), (56, 1)), axis=1)[:, :14]
    return ids * (np.arange(14) <= np.arange(56)[:, None] % 14)


def test_matched_cells_share_a_spread_of_lengths_and_cover_the_embryos(rng):
    lengths = np.concatenate([rng.choice([16, 8], 300, p=[0.9, 0.1]), rng.choice([16, 8, 4], 3000)])
    embryos = rng.choice(4, len(lengths), p=[0.7, 0.1, 0.1, 0.1])
    groups = {"deep": np.arange(300), "shallow": np.arange(300, 3300)}
    deep, shallow = matched_cells(groups, lengths, embryos, size=60, rng=rng).values()
    assert len(set(deep)) == len(set(shallow)) == 60
    assert deep.max() < 300 <= shallow.min()
    assert sorted(lengths[deep]) == sorted(lengths[shallow])
    assert np.bincount(embryos[shallow]).min() >= 10


def test_stages_with_no_length_in_common_match_no_cell(rng):
    groups = {"a": np.array([0]), "b": np.array([1])}
    matched = matched_cells(groups, np.array([100, 10]), np.zeros(2), size=5, rng=rng)
    assert [len(cells) for cells in matched.values()] == [0, 0]


@given(st.lists(st.integers(0, 9), min_size=1, max_size=8), st.integers(0, 100))
def test_exact_matches_are_found_when_they_exist(values, seed):
    feature, n = np.array([*values, *values[::-1], 50, -50]), len(values)
    rng = np.random.default_rng(seed)
    matches = matched_positions(np.arange(n), np.arange(n, len(feature)), feature, rng=rng)
    assert len(set(matches)) == n
    assert feature[matches].tolist() == values


def stars(*sizes):
    """Hub 2 + i receives from `sizes[i]` genes of its own, the first of them most strongly."""
    targets = np.repeat(2 + np.arange(len(sizes)), sizes)
    sources = 2 + len(sizes) + np.arange(sum(sizes))
    return schemes.TokenNetwork(sources, targets, 1 / sources, sources.max() + 1)


def test_a_neighbourhood_is_a_hub_and_its_strongest_neighbours():
    found = stars(5, 8, 2).neighbourhoods(hubs=3, size=4)
    assert [members.tolist() for members in found] == [[3, 10, 11, 12], [2, 5, 6, 7]]


@pytest.mark.parametrize(("other_hub", "n_trials"), [(9, 1), (3, 0)])
def test_a_hub_trial_needs_a_control_of_like_degree_apart_from_the_hub(rng, other_hub, n_trials):
    network = stars(10, other_hub)
    ids = np.array([[4, 2, 13, 14, 3, 0], [2, 13, 14, 3, 0, 0]])
    found = network.neighbourhoods(hubs=1, size=4)
    trials = list(
        schemes.hub_trials(ids, np.arange(2), network, found, repeats=3, tolerance=1.25, rng=rng)
    )
    assert len(trials) == n_trials
    for trial in trials:
        assert ids[trial.row, trial.masked].tolist() == [4, 2]
        assert ids[trial.row, trial.control].tolist() == [14, 3]


def test_enriched_genes_must_lead_every_other_stage():
    counts = {"a": [10, 10, 60, 20], "b": [30, 40, 20, 10], "c": [20, 450, 10, 520]}
    counts = {stage: np.array(values) for stage, values in counts.items()}
    assert schemes.enriched_tokens(counts, "b", np.arange(4), top=3).tolist() == [0]


def test_trials_keep_to_the_panel_and_controls_avoid_the_targets(ragged, rng):
    cells, in_panel, is_target = np.arange(len(ragged)), np.arange(42) >= 10, np.arange(42) >= 30
    options = {"sizes": [1, 3], "repeats": 2, "rng": rng}
    random = list(schemes.random_trials(ragged, cells, in_panel, **options))
    targeted = list(schemes.targeted_trials("hit", ragged, cells, in_panel, is_target, **options))
    assert {trial.size for trial in random} == {trial.size for trial in targeted} == {1, 3}
    for trial in random:
        assert len(set(ragged[trial.row, trial.masked]) & set(range(10, 42))) == trial.size
    for trial in targeted:
        assert len(set(ragged[trial.row, trial.masked]) & set(range(30, 42))) == trial.size
        assert len(set(ragged[trial.row, trial.control]) & set(range(10, 30))) == trial.size


def test_more_cells_from_the_same_embryos_do_not_narrow_the_interval():
    def summary(cells_per_embryo):
        embryos = np.repeat(np.arange(5), cells_per_embryo)
        trials = pd.DataFrame({"embryo": embryos, "cell": np.arange(len(embryos))}).assign(
            scheme="hub", size=10, stage_order=0, stage="a", impact=embryos + 1.0
        )
        trials[["control_impact", "n_masked", "degree", "control_degree"]] = 1.0
        table = sensitivity(trials, seed=0).stages
        return table[["excess_low", "excess", "excess_high"]].iloc[0].tolist()

    low, excess, high = summary(1)
    assert low < excess == 2 < high
    assert summary([500, 3, 40, 40, 40]) == [low, excess, high]


def test_intervals_cover_the_truth_with_eight_embryos(rng):
    intervals = [embryo_interval(rng.normal(size=8), rng=rng) for _ in range(400)]
    assert 0.91 < np.mean([low < 0 < high for low, high in intervals]) < 0.98
    assert np.isnan(embryo_interval(np.ones(2), rng=rng)).all()


def test_the_control_by_rank_takes_the_nearest_allowed_positions(rng):
    is_allowed = np.array([1, 0, 1, 1, 0, 0, 0, 1, 1, 1], dtype=bool)
    assert nearest_in_rank(np.array([3, 9]), is_allowed, rng=rng).tolist() == [2, 8]


def test_each_summary_uses_its_own_control():
    trials = pd.DataFrame(
        {"scheme": ["hub", "random"], "control_impact": [1, np.nan], "rank_impact": [4, np.nan]}
    ).assign(size=2, stage_order=0, stage="a", embryo="e", cell="c", impact=5.0)
    trials[["n_masked", "degree", "control_degree"]] = 1.0
    np.testing.assert_array_equal(sensitivity(trials, seed=0).stages["excess"], [4, np.nan])
    assert sensitivity_by_rank(trials, seed=0).stages["excess"].tolist() == [1]


def test_factors_are_found_by_their_exact_name_first():
    vocabulary = Vocabulary(["Dl", "dl", "wg"], np.ones(3))
    assert vocabulary.names(factor_tokens(["Dl", "WG"], vocabulary, where="f")) == ["Dl", "wg"]
    with pytest.raises(InputError, match=r"no gene of tf\.txt is in the atlas"):
        factor_tokens(["sox2"], vocabulary, where="tf.txt")


def test_a_plan_masks_each_stages_own_cells_with_controls_of_the_same_size(ragged, rng):
    genes = np.array([f"g{number}" for number in range(40)])
    tokens = Tokens(ragged, np.ones(56, dtype=bool), Vocabulary(list(genes), np.ones(40)))
    cells = pd.DataFrame({"cell": [f"c{row}" for row in range(56)], "embryo": ["x", "y"] * 28})
    stages, panel = {"a": np.arange(28), "b": np.arange(28, 56)}, np.arange(4, 42)
    ends = {"source": genes[2:], "target": np.roll(genes[2:], 1), "weight": rng.random(38)}
    networks = [pd.DataFrame(ends)] * 2
    options = dataset_settings("atlas")["perturbation"]
    options |= {"focus_stage": "b", "neighbourhood_sizes": [3], "seed": 0}
    trials, targets = plan_perturbations(
        tokens, cells, stages, panel, networks, list(panel[:20]), **options
    )
    assert set(trials["scheme"]) == {"random", "transcription_factor", "multi_hit", "hub"}
    assert set(targets.query("scheme == 'transcription_factor'")["gene"]) <= set(genes[2:22])
    for trial in trials.itertuples():
        assert trial.row in stages[trial.stage]
        assert trial.cell == f"c{trial.row}"
        for control in (trial.control, trial.rank_control):
            assert len(control) == len(trial.masked) * (trial.scheme != "random")
            positions = [*trial.masked, *control]
            assert len(set(ragged[trial.row, positions]) & set(panel)) == len(positions)
