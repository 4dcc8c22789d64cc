"""Classes one stage's genes, and picks those to analyse and to show."""

import anndata
import numpy as np
import pandas as pd

from embryome.arrays import Floats, Ints
from embryome.lineage.types.gene_classes import (
    ClassRules,
    classify_genes,
    leading_genes,
    type_means,
)
from embryome.steps.job import Job
from embryome.steps.lineage.stage_files import TypedCells, read_typed_cells, stage_counts
from embryome.tables import read_tables, write_table

CLASSES = ("differential", "zygotic", "maternal", "analysed")
HEAT_MAP_GENES = 40


def reference_reads(job: Job, genes: pd.Index) -> Floats | None:
    counts, stage = anndata.read_h5ad(job.input["counts"]), job.settings["reference_stage"]
    if not (counts.obs["stage"] == stage).any():
        return None
    return stage_counts(counts, stage).X.max(axis=0)[counts.var_names.get_indexer(genes)]


def heat_map(typed: TypedCells, genes: Ints) -> pd.DataFrame:
    order = np.lexsort([pd.factorize(typed.cells.embryo)[0], typed.labels])
    cells = typed.cells.iloc[np.tile(order, len(genes))][["cell", "embryo", "cell_type"]]
    values = typed.expression[np.ix_(order, genes)]
    return cells.assign(
        gene=np.repeat(typed.genes.index[genes], len(order)),
        centred_expression=(values - values.mean(axis=0)).T.ravel(),
    )


def run(job: Job) -> None:
    stage = job.wildcards["stage"]
    typed = read_typed_cells(job.input["expression"], job.input["cell_types"])
    genes, tests = typed.genes.index, read_tables(job.input.all("tests"))
    here = tests[tests.stage == stage].set_index("gene").loc[genes]
    classes = classify_genes(
        p_values=here.adjusted_p.to_numpy(),
        f_statistics=here.f.to_numpy(),
        variances=typed.expression.var(axis=0),
        most_reads=typed.genes["most_reads"].to_numpy(),
        reference_reads=reference_reads(job, genes),
        least_p_values=tests.groupby("gene").adjusted_p.min()[genes].to_numpy(),
        rules=ClassRules(**job.settings["gene_classes"]),
    )
    columns = {name: getattr(classes, name) for name in CLASSES}
    table = pd.DataFrame({"gene": genes, **columns, "exploratory": classes.exploratory})
    write_table(table, job.output["classes"])
    summary = {"stage": stage, "genes": len(genes), **table[list(CLASSES)].sum()}
    summary |= {"basis": classes.basis, "exploratory": classes.exploratory}
    write_table(pd.DataFrame([summary]), job.output["summary"])

    eligible = classes.differential if classes.differential.any() else classes.analysed
    means = type_means(typed.expression, typed.labels)
    shown = leading_genes(means, here.f.to_numpy(), eligible, count=HEAT_MAP_GENES)
    write_table(heat_map(typed, shown), job.output["heat_map"])
    if classes.exploratory:
        job.tell(
            f"Stage {stage}: too few genes meet the paper's rules, so the results are "
            f"exploratory. They use the {classes.analysed.sum()} {classes.basis}."
        )
