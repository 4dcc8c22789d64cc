"""Whether the paper's model, trained without labels, tells real cell types apart."""

import numpy as np
import pandas as pd

from atlas_in_process import Atlas, atlas_settings

SEEDS = (1, 2, 3)
TARGET = 0.90


def worm_accuracy(folder, shared, seed):
    counts = shared / "data" / "worm" / "worm_embryo.h5ad"
    columns = {"time": "embryo.time.bin", "embryo": "batch", "cell_type": "cell.type"}
    dataset = {"kind": "atlas", "counts": str(counts), "columns": columns, "seed": seed}
    atlas = Atlas(folder, atlas_settings(dataset))
    atlas.tokenize(counts)
    atlas.train()
    atlas.run("atlas.model_quality", "model tokens", "quality")
    atlas.run("atlas.embed_cells", "model tokens", "embeddings=trained.npz")
    inputs = "counts cells trained=trained.npz untrained=untrained.npz"
    atlas.run("atlas.neighbour_accuracy", inputs, "accuracy")
    return atlas.table("accuracy"), atlas.table("quality").set_index("metric")["value"]


def test_worm_accuracy(shared, tmp_path, record):
    accuracies, qualities = zip(
        *(worm_accuracy(tmp_path / str(seed), shared, seed) for seed in SEEDS), strict=True
    )
    scores = pd.concat(accuracies).groupby(["label", "held_out", "method"])["accuracy"]
    judged = ("cell_type", "random fifth", "trained")
    for key, values in scores:
        listed = " ".join(f"{value:.3f}" for value in values)
        record(", ".join(key), listed, TARGET if key == judged else "")
    for metric in ("validation_loss", "rank_baseline_loss"):
        record(metric, " ".join(f"{quality[metric]:.2f}" for quality in qualities))
    assert np.mean(scores.get_group(judged)) >= TARGET
