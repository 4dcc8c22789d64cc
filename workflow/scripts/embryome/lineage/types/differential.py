"""Tests every gene for a difference between one stage's cell types."""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.multitest import multipletests

from embryome.arrays import Floats, Ints
from embryome.lineage.types.typed_cells import TypedCells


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
    return multipletests(p_values.ravel(), method="fdr_bh")[1].reshape(p_values.shape).min(axis=0)


def differential_genes(typed: TypedCells, *, stage: int) -> pd.DataFrame:
    peaks = type_means(typed.expression, typed.labels).argmax(axis=0)
    table = {
        "stage": stage,
        "gene": typed.genes.index,
        "adjusted_p": adjusted_p_values(typed.expression, typed.labels),
        "f": between_type_f(typed.expression, typed.labels),
        "highest_in": np.array(typed.types)[peaks],
    }
    return pd.DataFrame(table)
