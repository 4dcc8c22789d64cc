"""Whether the paper's model, trained without labels, tells real cell types apart."""

import numpy as np
import pandas as pd

from embryome.store.metrics import read_metrics
from embryome.tables import read_table

SEEDS = (1, 2, 3)
TARGET = 0.90


def worm_accuracy(snakemake, folder, shared, seed):
    counts = shared / "data" / "worm" / "worm_embryo.h5ad"
    columns = {"time": "embryo.time.bin", "embryo": "batch", "cell_type": "cell.type"}
    dataset = {"kind": "atlas", "counts": str(counts), "columns": columns, "seed": seed}
    accuracy = folder / "results/worm/tables/neighbour_accuracy.tsv"
    snakemake(folder, accuracy.relative_to(folder), config={"datasets": {"worm": dataset}})
    return read_table(accuracy), read_metrics(accuracy.with_name("model_quality.tsv"))


def test_worm_accuracy(snakemake, shared, tmp_path, record):
    accuracies, qualities = zip(
        *(worm_accuracy(snakemake, tmp_path / str(seed), shared, seed) for seed in SEEDS),
        strict=True,
    )
    scores = pd.concat(accuracies).groupby(["label", "held_out", "method"])["accuracy"]
    judged = ("cell_type", "random fifth", "trained")
    for key, values in scores:
        listed = " ".join(f"{value:.3f}" for value in values)
        record(", ".join(key), listed, TARGET if key == judged else "")
    for metric in ("validation_loss", "rank_baseline_loss"):
        record(metric, " ".join(f"{quality[metric]:.2f}" for quality in qualities))
    assert np.mean(scores.get_group(judged)) >= TARGET
