"""Differentially expressed, zygotic and maternal genes."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.arrays import Bools, Floats, Ints
from embryome.lineage.stage_counts import stage_counts
from embryome.lineage.types.differential import WILCOXON, type_means
from embryome.lineage.types.typed_cells import TypedCells

FEWEST_GENES = 3  # fewer cannot support a PCA
CLASSES = ("differential", "zygotic", "maternal", "analysed")
HEAT_MAP_GENES = 40


@dataclass(frozen=True)
class ClassRules:
    p_value: float
    silent_reads: int
    zygotic_reads: int
    maternal_reads: int
    fallback_genes: int


@dataclass(frozen=True)
class GeneClasses:
    differential: Bools
    zygotic: Bools
    maternal: Bools
    analysed: Bools
    basis: str  # what the analysed genes are
    exploratory: bool


def classify_genes(
    *,
    p_values: Floats,
    f_statistics: Floats,
    variances: Floats,
    most_reads: Floats,
    reference_reads: Floats | None,
    least_p_values: Floats,
    rules: ClassRules,
    is_papers_test: bool = True,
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
    exploratory |= not is_papers_test
    return GeneClasses(differential, zygotic, maternal & ~analysed, analysed, basis, exploratory)


def leading_genes(means: Floats, f_statistics: Floats, eligible: Bools, *, count: int) -> Ints:
    """Up to `count` genes, taken in turns from each type's best, and grouped by that type."""
    genes = np.flatnonzero(eligible)[np.argsort(-f_statistics[eligible], kind="stable")]
    peaks = means[:, genes].argmax(axis=0)
    turns = np.cumsum(peaks[:, None] == np.arange(len(means)), axis=0)[np.arange(len(genes)), peaks]
    chosen = np.sort(np.argsort(turns, kind="stable")[:count])
    return genes[chosen[np.argsort(peaks[chosen], kind="stable")]]


def heat_map(typed: TypedCells, genes: Ints) -> pd.DataFrame:
    order = np.lexsort([pd.factorize(typed.cells.embryo)[0], typed.labels])
    cells = typed.cells.iloc[np.tile(order, len(genes))][["cell", "embryo", "cell_type"]]
    values = typed.expression[np.ix_(order, genes)]
    return cells.assign(
        gene=np.repeat(typed.genes.index[genes], len(order)),
        centred_expression=(values - values.mean(axis=0)).T.ravel(),
    )


def highest_counts(counts: AnnData, stage: int, genes: pd.Index) -> Floats | None:
    if not (counts.obs["stage"] == stage).any():
        return None
    return stage_counts(counts, stage).X.max(axis=0)[counts.var_names.get_indexer(genes)]


def class_tables(
    typed: TypedCells,
    tests: pd.DataFrame,
    counts: AnnData,
    *,
    stage: int,
    gene_classes: Mapping[str, Any],
    reference_stage: int,
) -> dict[str, pd.DataFrame]:
    """Each gene's `classes`, their `summary`, and a `heat_map` of the types' leading genes.

    `tests` are those of `differential_genes`, and they and the `counts` are of every stage.
    """
    genes = typed.genes.index
    here = tests[tests.stage.astype(int) == stage].set_index("gene").loc[genes]
    classes = classify_genes(
        p_values=here.adjusted_p.to_numpy(),
        f_statistics=here.f.to_numpy(),
        variances=typed.expression.var(axis=0),
        most_reads=typed.genes["most_reads"].to_numpy(),
        reference_reads=highest_counts(counts, reference_stage, genes),
        least_p_values=tests.groupby("gene").adjusted_p.min()[genes].to_numpy(),
        rules=ClassRules(**gene_classes),
        is_papers_test=here.test.iloc[0] == WILCOXON,
    )
    columns = {name: getattr(classes, name) for name in CLASSES}
    table = pd.DataFrame({"gene": genes, **columns, "exploratory": classes.exploratory})
    summary = {"stage": stage, "genes": len(genes), **table[list(CLASSES)].sum()}
    summary |= {"basis": classes.basis, "exploratory": classes.exploratory}
    summary |= {"test": here.test.iloc[0], "provisional": typed.cells.provisional.any()}

    eligible = classes.differential if classes.differential.any() else classes.analysed
    means = type_means(typed.expression, typed.labels)
    shown = leading_genes(means, here.f.to_numpy(), eligible, count=HEAT_MAP_GENES)
    if classes.exploratory:
        logging.getLogger(__name__).info(
            f"Stage {stage}: too few genes meet the paper's rules, so the results are "
            f"exploratory. They use the {classes.analysed.sum()} {classes.basis}."
        )
    return {
        "classes": table,
        "summary": pd.DataFrame([summary]),
        "heat_map": heat_map(typed, shown),
    }
