"""Tests every gene for a difference between one stage's cell types."""

import math
from collections.abc import Iterable
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import linear_sum_assignment

from embryome.arrays import Floats, Ints
from embryome.lineage.types.typed_cells import TypedCells
from embryome.maxent.residuals import subtract_means
from embryome.maxent.shuffles import permutation_within
from embryome.streams import stream

WILCOXON, PERMUTATION = "Wilcoxon", "permutation"
POOLED_DRAWS = 3_000_000  # of the permutation test's null, over all genes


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
    return stats.false_discovery_control(p_values, axis=None).reshape(p_values.shape).min(axis=0)


def wilcoxon_floor(labels: Ints, n_genes: int) -> float:
    """The adjusted p of a lone gene that parts the two largest types without overlap."""
    sizes = np.sort(np.bincount(labels))
    z = np.sqrt(3 * sizes[-1] * sizes[-2] / (sizes[-1] + sizes[-2] + 1))
    return float(2 * stats.norm.sf(z) * n_genes * math.comb(len(sizes), 2))


def labels_without(markers: Floats, labels: Ints, embryos: Ints) -> Ints:
    """Deals each embryo's labels to its cells again, by these genes' means in the other embryos."""
    redrawn = labels.copy()
    for embryo in np.unique(embryos):
        own = embryos == embryo
        members = (labels[own, None] == labels) & ~own
        centres = members @ markers / np.maximum(members.sum(axis=1, keepdims=True), 1)
        distances = np.square(markers[own, None] - centres).sum(axis=2)
        redrawn[own] = labels[own][linear_sum_assignment(distances)[1]]
    return redrawn


def permutation_p_values(
    expression: Floats, labels: Ints, embryos: Ints, *, chosen: Ints, rng: np.random.Generator
) -> Floats:
    """Adjusted, for a moderated F against shuffles within embryos, pooled over the genes.

    The `chosen` genes drew the types, so each is tested on types that were drawn without it.
    """
    centred = subtract_means(expression, embryos)
    squares, n_genes = np.square(centred).sum(axis=0), centred.shape[1]
    floor = np.median(squares) + 1e-12  # so that a gene that hardly varies cannot stand out

    def ratios(types: Ints, genes: slice | list[int]) -> Floats:
        members = np.unique(types)[:, None] == types
        explained = (1 / members.sum(axis=1)) @ np.square(members @ centred[:, genes])
        return explained / (squares[genes] - explained + floor)

    observed, scaled = ratios(labels, slice(None)), centred / np.sqrt(squares + floor)
    for gene in chosen:
        others = scaled[:, chosen[chosen != gene]]
        redrawn = ratios(labels_without(others, labels, embryos), [gene])[0] if others.size else 0
        observed[gene] = min(observed[gene], redrawn)
    shuffles = range(min(math.ceil(POOLED_DRAWS / n_genes), 5000))
    null = [ratios(labels[permutation_within(embryos, rng)], slice(None)) for _ in shuffles]
    pooled = np.sort(null, axis=None)
    beyond = len(pooled) - np.searchsorted(pooled, observed - 1e-12)
    return stats.false_discovery_control((1 + beyond) / (1 + len(pooled)))


def differential_genes(
    typed: TypedCells, split_genes: Iterable[str], *, stage: int, level: float, seed: int
) -> pd.DataFrame:
    """By the paper's Wilcoxon test, or by permutation where that has too few cells to pass."""
    expression, labels = typed.expression, typed.labels
    p_values = papers = adjusted_p_values(expression, labels)
    test = WILCOXON
    if len(typed.types) > 1 and min(papers.min(), wilcoxon_floor(labels, len(papers))) >= level:
        is_guessed = (typed.cells.blastomere == "").any()
        chosen = np.flatnonzero(typed.genes.index.isin(list(split_genes)) & is_guessed)
        rng = stream(seed, "lineage.differential_genes", stage=stage)
        embryos = pd.factorize(typed.cells.embryo)[0]
        p_values = permutation_p_values(expression, labels, embryos, chosen=chosen, rng=rng)
        test = PERMUTATION
    table = {
        "stage": stage,
        "gene": typed.genes.index,
        "adjusted_p": p_values,
        "f": between_type_f(expression, labels),
        "highest_in": np.array(typed.types)[type_means(expression, labels).argmax(axis=0)],
        "test": test,
        "wilcoxon_p": papers,
    }
    return pd.DataFrame(table)
