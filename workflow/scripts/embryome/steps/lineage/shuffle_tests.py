"""Tests each class of genes for collective variation, and gives the stage its verdict."""

from typing import Any

import numpy as np
import pandas as pd

from embryome.errors import InputError
from embryome.maxent.residuals import (
    remove_embryos,
    remove_embryos_and_types,
    remove_types_and_time,
)
from embryome.maxent.shuffles import ACROSS, calibrated_tests, shuffle_tests
from embryome.steps.job import Job
from embryome.steps.lineage.variation_files import read_expression, write_tables
from embryome.tables import read_table

# For the paper's shuffles, and for the calibrated test.
REMOVALS = {
    "zygotic": (remove_types_and_time, remove_types_and_time),
    "maternal": (remove_embryos, remove_embryos_and_types),
}
TEST = ["gene_class", "test", "reference"]


def caveat(zygotic: Any, p: float, has_signal: bool) -> str:
    """From the zygotic row of the components' summary, and the calibrated test across embryos."""
    if not zygotic.pcs:
        return f"Not analysed: {zygotic.problem}."
    sentences = {
        "Exploratory: the genes were not chosen by the paper's rules.": zygotic.exploratory,
        "No component stands above the permutation null.": not zygotic.above_null,
        f"No collective signal was detected (p = {p:.2g}), so fits may describe noise "
        "and are not findings.": not has_signal,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def run(job: Job) -> None:
    settings = job.settings["shuffles"]
    if 1 / (1 + settings["replicates"]) > settings["alpha"]:
        raise InputError("shuffles.replicates is too low for any p to reach shuffles.alpha.")
    tests: list[tuple[Any, ...]] = []
    nulls: list[tuple[Any, ...]] = []
    p = np.nan
    for gene_class, stream in zip(REMOVALS, job.rng().spawn(2), strict=True):
        expression = read_expression(job.input[gene_class]).expression
        values, cells, pcs = expression.mean, expression.cells, expression.components
        if not len(pcs):
            continue
        if gene_class == "maternal":  # taking out means is linear, so the PCs can come first
            values, pcs = values @ pcs.T, np.eye(len(pcs))
        (plain, strict), rngs = REMOVALS[gene_class], stream.spawn(2)
        results = {
            "shuffled": shuffle_tests(
                values, cells, plain, pcs, shuffles=settings["count"], rng=rngs[0]
            ),
            "calibrated": calibrated_tests(
                values, cells, strict, pcs, replicates=settings["replicates"], rng=rngs[1]
            ),
        }
        for reference, deviations in results.items():
            for test, result in deviations.items():
                tests.append((gene_class, test, reference, result.observed, result.p))
                nulls += [(gene_class, test, reference, delta) for delta in result.null]
        if gene_class == "zygotic":
            p = results["calibrated"][ACROSS].p

    zygotic = read_table(job.input["summary"]).set_index("gene_class").loc["zygotic"]
    has_signal = bool(p <= settings["alpha"])
    verdict = {"embryos": zygotic.embryos, "pcs": zygotic.pcs, "p": p, "signal": has_signal}
    verdict |= {"exploratory": zygotic.exploratory, "caveat": caveat(zygotic, p, has_signal)}
    write_tables(
        job,
        tests=pd.DataFrame(tests, columns=[*TEST, "delta", "p"]),
        nulls=pd.DataFrame(nulls, columns=[*TEST, "delta"]),
        signal=pd.DataFrame([verdict]),
    )
    if verdict["caveat"]:
        job.tell(f"Stage {job.wildcards['stage']}. {verdict['caveat']}")
