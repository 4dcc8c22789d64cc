from itertools import combinations

import numpy as np
from scipy import stats

from embryome.lineage.types.differential import (
    adjusted_p_values,
    between_type_f,
    permutation_p_values,
)
from embryome.lineage.types.gene_classes import (
    ClassRules,
    classify_genes,
    leading_genes,
)
from embryome.settings.defaults import dataset_settings

# p here, least p at any stage, most reads here, most reads at the reference stage
GENES = np.array(
    [
        *[(1e-5, 1e-5, 101, 9)] * 3,  # zygotic
        (1e-5, 1e-5, 100, 0),  # too weak
        (1e-5, 1e-5, 900, 10),  # already in the egg
        (0.01, 0.01, 900, 0),  # new, but the same in every type
        (0.5, 0.5, 900, 501),  # maternal
        (0.5, 0.5, 900, 500),  # too weak
        (0.5, 1e-5, 900, 900),  # differs at another stage
    ]
)


def classify(**changes):
    names = ["p_values", "least_p_values", "most_reads", "reference_reads"]
    given = dict(zip(names, GENES.T, strict=True))
    given |= {"f_statistics": np.arange(9.0), "variances": -np.arange(9.0)}
    rules = dataset_settings("lineage", gene_classes={"fallback_genes": 3})["gene_classes"]
    return classify_genes(**(given | changes), rules=ClassRules(**rules))


def members(mask):
    return np.flatnonzero(mask).tolist()


def test_the_tests_equal_a_loop_over_genes_and_pairs():
    labels = np.repeat([0, 1, 2], [12, 20, 9])
    expression = (
        np.random.default_rng(0).normal(size=(41, 15)) + labels[:, None] * np.arange(15) / 8
    )
    groups = [expression[labels == label] for label in range(3)]
    raw = [
        stats.ranksums(a[:, g], b[:, g]).pvalue
        for a, b in combinations(groups, 2)
        for g in range(15)
    ]
    expected = stats.false_discovery_control(raw).reshape(3, 15).min(axis=0)
    np.testing.assert_allclose(adjusted_p_values(expression, labels), expected)
    np.testing.assert_allclose(between_type_f(expression, labels), stats.f_oneway(*groups)[0])


def test_nothing_differs_with_one_type_or_a_constant_gene():
    assert adjusted_p_values(np.eye(4), np.zeros(4, int)).tolist() == [1] * 4
    assert between_type_f(np.eye(4), np.zeros(4, int)).tolist() == [0] * 4
    assert adjusted_p_values(np.ones((4, 1)), np.array([0, 0, 1, 1])).tolist() == [1]


def test_each_of_the_papers_thresholds_is_strict():
    classes = classify()
    assert members(classes.differential) == [0, 1, 2, 3, 4]
    assert members(classes.zygotic) == members(classes.analysed) == [0, 1, 2]
    assert members(classes.maternal) == [6]
    assert not classes.exploratory


def test_without_a_reference_stage_the_differing_genes_are_analysed():
    classes = classify(reference_reads=None)
    assert members(classes.analysed) == [0, 1, 2, 3, 4]
    assert members(classes.zygotic) == members(classes.maternal) == []
    assert not classes.exploratory


def test_with_no_zygotic_gene_the_differing_ones_are_exploratory():
    classes = classify(most_reads=np.zeros(9))
    assert (members(classes.analysed), classes.exploratory) == ([0, 1, 2, 3, 4], True)


def test_with_no_significant_gene_f_decides_and_with_one_type_variance():
    by_f = classify(p_values=np.ones(9))
    by_variance = classify(p_values=np.ones(9), f_statistics=np.zeros(9))
    assert (members(by_f.analysed), by_f.exploratory) == ([6, 7, 8], True)
    assert (members(by_variance.analysed), by_variance.exploratory) == ([0, 1, 2], True)
    assert not by_f.maternal.any()


def test_every_type_gets_its_turn_among_the_leading_genes():
    means = np.array([[1, 1, 1, 1, 0, 0], [0, 0, 0, 0, 1, 1]])
    f_statistics, eligible = np.array([70, 90, 80, 99, 5, 6]), np.arange(6) != 3
    assert leading_genes(means, f_statistics, eligible, count=3).tolist() == [1, 2, 5]


def test_a_permutation_finds_markers_where_wilcoxon_has_too_few_cells():
    rng, cells = np.random.default_rng(0), np.arange(32)
    labels, embryos = cells % 8 // 2, cells // 8
    expression = rng.normal(size=(32, 3000)) + rng.normal(0, 2, (4, 3000))[embryos]
    expression[:, :8] += 8 * (labels[:, None] == np.arange(8) % 4)
    assert adjusted_p_values(expression, labels).min() > 0.01
    p_values = permutation_p_values(expression, labels, embryos, chosen=np.arange(8), rng=rng)
    assert members(p_values < 0.01) == list(range(8))


def test_a_gene_is_not_called_for_the_types_that_it_drew_itself():
    rng, embryos = np.random.default_rng(0), np.arange(64) // 8
    expression = rng.normal(size=(64, 3000))
    labels = expression[:, 0].reshape(8, 8).argsort(axis=1).argsort(axis=1).ravel() // 2
    unaware, aware = (
        permutation_p_values(expression, labels, embryos, chosen=np.arange(count), rng=rng)
        for count in (0, 3)
    )
    assert unaware[0] < 0.01 < aware.min()
