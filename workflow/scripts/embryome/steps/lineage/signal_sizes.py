"""Measures how much variation each class of genes has left, and how much of it is collective."""

from embryome.lineage.variation.effect_sizes import collective_shares, first_component_share
from embryome.lineage.variation.jackknife import usable_folds
from embryome.steps.job import Job
from embryome.steps.lineage.estimate_files import estimates_table
from embryome.steps.lineage.shuffle_tests import REMOVALS
from embryome.steps.lineage.variation_files import read_expression, write_tables
from embryome.tables import read_table


def run(job: Job) -> None:
    thresholds = read_table(job.input["summary"]).set_index("gene_class").threshold
    estimates = {}
    for (genes, (plain, strict)), rng in zip(REMOVALS.items(), job.rng().spawn(2), strict=True):
        expression = read_expression(job.input[genes]).expression
        if not len(expression.components):
            continue
        folds = usable_folds(expression, strict, job.settings["held_out"]["folds"], rng=rng)
        estimates["first component", genes] = first_component_share(
            expression, plain, folds, threshold=thresholds[genes]
        )
        # With one type, no pair of types can differ from another, whatever the cells do.
        if expression.cells.n_types > 1:
            for test, share in collective_shares(expression, strict, folds, rng=rng).items():
                estimates[test, genes] = share
    write_tables(job, estimates=estimates_table(estimates))
