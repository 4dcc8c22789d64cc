"""Tests each class of genes for collective variation, and gives the stage its verdict."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from embryome.arrays import Floats
from embryome.lineage.monte_carlo import MOST_BATCHES, is_settled
from embryome.lineage.variation.known_sources import REMOVALS
from embryome.lineage.variation.named_expression import NamedExpression
from embryome.maxent.covariances import Cells
from embryome.maxent.resampling import NoisyCells
from embryome.maxent.residuals import Remove
from embryome.maxent.shuffles import (
    ACROSS,
    WITHIN,
    Deviation,
    deviation,
    null_covariances,
    shuffle_tests,
    spatial_structure,
)
from embryome.streams import stream

TEST = ["gene_class", "test", "reference"]


def caveat(zygotic: Any, p: float, has_signal: bool) -> str:
    """From the zygotic row of the components' summary, and the calibrated test across embryos."""
    if not zygotic.pcs:
        return f"Not analysed: {zygotic.problem}."
    sentences = {
        "Exploratory: the genes were not chosen by the paper's rules.": zygotic.exploratory,
        "Some cell types are provisional.": zygotic.provisional,
        "No component stands above the permutation null.": not zygotic.above_null,
        f"No collective signal was detected (p = {p:.2g}), so fits may describe noise "
        "and are not findings.": not has_signal,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def settled_tests(
    values: Floats,
    cells: Cells,
    remove: Remove,
    components: Floats,
    *,
    replicates: int,
    alpha: float,
    rng: np.random.Generator,
) -> dict[str, Deviation]:
    """The calibrated tests, with as many `replicates` again for as long as one is near `alpha`."""
    drawn: list[Floats] = []
    for _ in range(MOST_BATCHES):
        batch = null_covariances(values, cells, remove, components, replicates=replicates, rng=rng)
        drawn.append(batch[1:] if drawn else batch)  # the data's own come first
        covariances = np.concatenate(drawn)
        spatial = spatial_structure(covariances, cells)
        tests = {ACROSS: deviation(covariances), WITHIN: deviation(spatial)}
        if all(is_settled(test.observed, test.null, alpha) for test in tests.values()):
            break
    return tests


def class_tests(
    gene_class: str,
    expression: NoisyCells,
    *,
    count: int,
    replicates: int,
    alpha: float,
    rng: np.random.Generator,
) -> dict[str, dict[str, Deviation]]:
    """By reference, which is `count` of the paper's shuffles or the calibrated one, and by test."""
    values, cells, pcs = expression.mean, expression.cells, expression.components
    if gene_class == "maternal":  # taking out means is linear, so the PCs can come first
        values, pcs = values @ pcs.T, np.eye(len(pcs))
    (plain, strict), rngs = REMOVALS[gene_class], rng.spawn(2)
    return {
        "shuffled": shuffle_tests(values, cells, plain, pcs, shuffles=count, rng=rngs[0]),
        "calibrated": settled_tests(
            values, cells, strict, pcs, replicates=replicates, alpha=alpha, rng=rngs[1]
        ),
    }


def judge_signal(
    classes: Mapping[str, NamedExpression],
    summary: pd.DataFrame,
    *,
    stage: int,
    shuffles: Mapping[str, Any],
    seed: int,
) -> dict[str, pd.DataFrame]:
    """From `find_components`: the `tests`, their `nulls`, and the verdict on the `signal`."""
    tests: list[tuple[Any, ...]] = []
    nulls: list[tuple[Any, ...]] = []
    p, streams = np.nan, stream(seed, "lineage.shuffle_tests", stage=stage).spawn(2)
    for gene_class, rng in zip(REMOVALS, streams, strict=True):
        if not len((expression := classes[gene_class].expression).components):
            continue
        results = class_tests(gene_class, expression, **shuffles, rng=rng)
        for reference, deviations in results.items():
            for test, result in deviations.items():
                tests.append((gene_class, test, reference, result.observed, result.p))
                nulls += [(gene_class, test, reference, delta) for delta in result.null]
        if gene_class == "zygotic":
            p = results["calibrated"][ACROSS].p

    zygotic = summary.set_index("gene_class").loc["zygotic"]
    has_signal = bool(p <= shuffles["alpha"])
    verdict = {"embryos": zygotic.embryos, "pcs": zygotic.pcs, "p": p, "signal": has_signal}
    verdict |= {"exploratory": zygotic.exploratory, "caveat": caveat(zygotic, p, has_signal)}
    if verdict["caveat"]:
        logging.getLogger(__name__).info(f"Stage {stage}. {verdict['caveat']}")
    return {
        "tests": pd.DataFrame(tests, columns=[*TEST, "delta", "p"]),
        "nulls": pd.DataFrame(nulls, columns=[*TEST, "delta"]),
        "signal": pd.DataFrame([verdict]),
    }
