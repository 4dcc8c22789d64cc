"""Differentially expressed, zygotic and maternal genes."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy import stats

from embryome.arrays import Bools, Floats, Ints

FEWEST_GENES = 3  # fewer cannot support a PCA


@dataclass(frozen=True)
class ClassRules:
    p_value: float = 0.01
    silent_reads: int = 10
    zygotic_reads: int = 100
    maternal_reads: int = 500
    fallback_genes: int = 50


@dataclass(frozen=True)
class GeneClasses:
    differential: Bools
    zygotic: Bools
    maternal: Bools
    analysed: Bools
    basis: str  # what the analysed genes are
    exploratory: bool


def type_means(expression: Floats, labels: Ints) -> Floats:
    """Types x genes."""
    return np.array([expression[labels == label].mean(axis=0) for label in np.unique(labels)])


def within_type_variance(expression: Floats, labels: Ints) -> Floats:
    means = type_means(expression, labels)
    return np.square(expression - means[labels]).sum(axis=0) / max(len(labels) - len(means), 1)


def between_type_f(expression: Floats, labels: Ints) -> Floats:
    """The F of a one-way analysis of variance, or 0 if there is one type."""
    means = type_means(expression, labels)
    between = np.bincount(labels) @ np.square(means - expression.mean(axis=0))
    within = np.maximum(within_type_variance(expression, labels), 1e-12)
    return between / (len(means) - 1) / within if len(means) > 1 else np.zeros(len(within))


def adjusted_p_values(expression: Floats, labels: Ints) -> Floats:
    """Each gene's least Wilcoxon p over pairs of types, by Benjamini-Hochberg over all tests."""
    groups = [expression[labels == label] for label in np.unique(labels)]
    if len(groups) < 2:
        return np.ones(expression.shape[1])
    tests = [
        stats.mannwhitneyu(*pair, method="asymptotic", use_continuity=False)
        for pair in combinations(groups, 2)
    ]
    p_values = np.nan_to_num([test.pvalue for test in tests], nan=1)
    return stats.false_discovery_control(p_values.ravel()).reshape(p_values.shape).min(axis=0)


def classify_genes(
    *,
    p_values: Floats,
    f_statistics: Floats,
    variances: Floats,
    most_reads: Floats,
    reference_reads: Floats | None,
    least_p_values: Floats,
    rules: ClassRules,
) -> GeneClasses:
    """One stage's classes, and the genes to analyse there.

    `most_reads` and `reference_reads` are each gene's highest count in a cell, at this stage and
    before zygotic transcription, if that was sampled. `least_p_values` are over all stages.
    """
    differential = p_values < rules.p_value
    zygotic = maternal = np.zeros_like(differential)
    if reference_reads is not None:
        is_new = (reference_reads < rules.silent_reads) & (most_reads > rules.zygotic_reads)
        zygotic = is_new & differential
        maternal = (reference_reads > rules.maternal_reads) & (least_p_values >= rules.p_value)

    if zygotic.sum() >= FEWEST_GENES:
        analysed, basis, exploratory = zygotic, "zygotic genes", False
    elif differential.sum() >= FEWEST_GENES:
        analysed, basis = differential, "genes that differ between types"
        exploratory = reference_reads is not None
    else:
        has_types = f_statistics.any()
        order = np.argsort(-(f_statistics if has_types else variances), kind="stable")
        analysed = np.isin(np.arange(len(order)), order[: rules.fallback_genes])
        basis = "genes with the largest " + ("between-type F" if has_types else "variance")
        exploratory = True
    return GeneClasses(differential, zygotic, maternal & ~analysed, analysed, basis, exploratory)


def leading_genes(means: Floats, f_statistics: Floats, eligible: Bools, *, count: int) -> Ints:
    """Up to `count` genes, taken in turns from each type's best, and grouped by that type."""
    genes = np.flatnonzero(eligible)[np.argsort(-f_statistics[eligible], kind="stable")]
    peaks = means[:, genes].argmax(axis=0)
    turns = np.cumsum(peaks[:, None] == np.arange(len(means)), axis=0)[np.arange(len(genes)), peaks]
    chosen = np.sort(np.argsort(turns, kind="stable")[:count])
    return genes[chosen[np.argsort(peaks[chosen], kind="stable")]]
