import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from embryome.lineage.types.constrained import EmbryoPlaces
from embryome.lineage.types.hierarchy import find_cell_types
from embryome.lineage.types.split_evidence import chance_of_even_deal, rotate_cells, weigh_split
from planted_types import simulate, type_cells, typing_settings

QUICK = typing_settings(trials=500, permutations=39, resampling={"runs": 30})


def planted(sizes, embryos, rng):
    """Types of these sizes, each with three markers among 60 genes."""
    types = np.tile(np.repeat(np.arange(len(sizes)), sizes), embryos)
    mean = rng.normal(0, 0.3, (len(types), 60)) + 3 * (np.arange(60) // 3 == types[:, None])
    return mean, np.repeat(np.arange(embryos), sum(sizes)), types


def find(mean, embryos, *, places, copies, seed=0):
    error, rng = np.full(mean.shape, 0.1), np.random.default_rng(seed)
    return find_cell_types(
        mean, error, embryos, places=places, copies=copies, settings=QUICK, rng=rng
    )


@pytest.mark.parametrize(
    ("stage", "changes"),
    [(32, {}), (16, {"missing": 0.2}), (16, {"sides": 1, "embryos": 5})],
    ids=["32 cells", "incomplete embryos", "five half embryos"],
)
def test_simulated_types_are_recovered_with_their_sizes(stage, changes):
    truth, sides = simulate(stage, 0, **changes), changes.get("sides", 2)
    cells, places = truth.cells, stage * sides // 2
    root = type_cells(
        truth.counts, cells.embryo, places=places, copies=sides, settings=QUICK, seed=0
    )
    assert adjusted_rand_score(cells.cell_type, root.labels) >= 0.95
    for leaf in root.types:
        assert leaf.blastomeres == len(cells.cell_type.iloc[leaf.cells].mode()[0].split("+"))


def test_an_embryo_without_symmetry_has_types_of_odd_sizes():
    mean, embryos, types = planted([3, 1, 2, 1], 10, np.random.default_rng(0))
    order = np.random.default_rng(1).permutation(len(types))
    root = find(mean[order], embryos[order], places=7, copies=1)
    assert adjusted_rand_score(types[order], root.labels) == 1
    assert sorted(leaf.blastomeres for leaf in root.types) == [1, 1, 2, 3]


def test_cells_between_two_types_get_a_low_confidence():
    mean, embryos, _ = planted([2, 2], 12, np.random.default_rng(0))
    mean[[1, 2]] = mean[[1, 2]].mean(axis=0)
    root, confidence = find(mean, embryos, places=4, copies=2), np.empty(48)
    for leaf in root.types:
        confidence[leaf.cells] = leaf.confidence
    assert confidence[[1, 2]].max() < 0.85 < confidence[4:].min()


def test_the_seed_fixes_the_tree():
    mean, embryos, _ = planted([2, 4], 6, np.random.default_rng(0))
    first, second = (find(mean, embryos, places=6, copies=2, seed=5) for _ in range(2))
    np.testing.assert_array_equal(first.labels, second.labels)
    p_values = [[n.evidence.p_value for n in r.walk() if n.evidence] for r in (first, second)]
    assert p_values[0] == p_values[1]
    assert len(p_values[0]) == 2


@pytest.mark.parametrize(("cells", "genes"), [(4, 60), (5, 60), (24, 0)])
def test_one_embryo_or_no_gene_gives_one_untested_type(cells, genes):
    mean, embryos, _ = planted([2, 2], 6, np.random.default_rng(0))
    root = find(mean[:cells, :genes], embryos[:cells], places=4, copies=2)
    assert (root.children, root.evidence) == ((), None)


def test_a_split_within_the_error_bars_is_refused():
    rng = np.random.default_rng(0)
    mean, embryos, _ = planted([2, 2], 8, rng)
    error = np.where(np.arange(60) < 6, 30.0, 0.1) * np.ones_like(mean)
    root = find_cell_types(mean, error, embryos, places=4, copies=2, settings=QUICK, rng=rng)
    assert root.evidence.is_significant
    assert not root.children


def test_identical_cells_are_one_type():
    assert not find(np.zeros((24, 5)), np.arange(24) // 4, places=4, copies=2).children


def test_two_clear_states_are_no_types_if_embryos_hold_them_unevenly():
    rng = np.random.default_rng(0)
    mean = rng.normal(0, 0.3, (112, 60)) + 3 * (rng.random((112, 1)) < 0.5) * (np.arange(60) < 5)
    assert not find(mean, np.arange(112) // 8, places=8, copies=2).children


@pytest.mark.parametrize(("embryos", "null"), [(14, "shuffle"), (4, "rotation")])
def test_a_strong_graded_programme_rarely_passes_the_test(embryos, null):
    layout = EmbryoPlaces.of(np.arange(4 * embryos) // 4, places=4, copies=2)
    passed = 0
    for rng in np.random.default_rng(0).spawn(40):
        values = rng.normal(size=(4 * embryos, 40))
        values += 3 * rng.normal(size=(4 * embryos, 1)) * (np.arange(40) < 8)
        found = weigh_split(values, layout, genes=3, level=0.05, permutations=19, rng=rng)
        assert found.null == null
        assert found.is_provisional or null == "shuffle"
        passed += found.is_significant
    assert passed <= 5


def test_the_chance_of_an_even_deal_equals_a_count_of_shuffles():
    layout = EmbryoPlaces.of(np.repeat([0, 1, 2, 3], [4, 3, 4, 3]), places=4, copies=2)
    marks = np.random.default_rng(0).permuted(np.tile(np.arange(14) < 7, (40_000, 1)), axis=1)
    taken = np.add.reduceat(marks.astype(int), layout.starts[:-1], axis=1)
    counted = ((taken <= 2) & (layout.sizes - taken <= 2)).all(axis=1).mean()
    assert chance_of_even_deal(layout) == pytest.approx(counted, abs=0.01)


def test_a_rotation_keeps_the_genes_covariance_and_the_centring():
    rng, layout = np.random.default_rng(0), EmbryoPlaces.of(np.arange(11) // 4, places=4, copies=1)
    centred = layout.centre(rng.normal(size=(11, 20)))
    rotated = rotate_cells(centred, layout, rng)
    np.testing.assert_allclose(rotated.T @ rotated, centred.T @ centred, atol=1e-9)
    np.testing.assert_allclose(layout.centre(rotated), rotated, atol=1e-9)
    assert np.abs(rotated - centred).mean() > 0.3


@pytest.mark.parametrize(("embryos", "provisional"), [(4, True), (12, False)])
def test_types_that_no_shuffle_could_confirm_are_provisional(embryos, provisional):
    mean, embryo, _ = planted([2, 2], embryos, np.random.default_rng(0))
    root = find(mean, embryo, places=4, copies=2)
    assert len(root.types) == 2
    assert len(root.provisional) == 3 * provisional


@pytest.mark.parametrize(("spread", "is_provisional"), [(0, False), (0.35, True)])
def test_a_split_whose_gap_varies_between_embryos_is_provisional(spread, is_provisional):
    rng, layout = np.random.default_rng(0), EmbryoPlaces.of(np.arange(56) // 4, places=4, copies=2)
    gaps = 2 * (1 + spread * np.resize([1, -1], 14))
    levels = np.outer(gaps, [1, 1, -1, -1]).reshape(-1, 1) * (np.arange(30) < 5)
    values = levels + rng.normal(0, 0.3, levels.shape)
    test = weigh_split(values, layout, genes=5, level=0.05, permutations=39, rng=rng)
    assert (test.is_significant, test.null) == (True, "shuffle")
    assert test.gap_spread == pytest.approx(spread, abs=0.06)
    assert test.is_provisional == is_provisional
