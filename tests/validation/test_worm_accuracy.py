"""Whether the paper's model, trained without labels, tells real cell types apart."""

import numpy as np
import pandas as pd
import torch
from safetensors.torch import load_file
from sklearn.decomposition import PCA

from atlas_in_process import Atlas, atlas_settings
from embryome.atlas.embeddings import gene_embeddings
from embryome.atlas.encoder import Encoder
from embryome.atlas.neighbours import COMPONENTS
from embryome.steps.atlas.token_files import read_tokens

SEEDS = (1, 2, 3)
TARGET = 0.90


def reweighted_and_whitened(atlas):
    """The best of seven poolings on simulated atlases: weights fall with rank, then whitening."""
    tokens, shape = read_tokens(atlas.folder / "tokens"), atlas.settings["model"]
    weights = load_file(atlas.folder / "model" / "model.safetensors")
    encoder, cells = Encoder(weights, shape["layers"], shape["heads"]), np.flatnonzero(tokens.kept)
    by_rank, means = torch.linspace(1, 0, tokens.ids.shape[1]), []
    for batch in gene_embeddings(encoder, tokens.ids, cells):
        shares = batch.mask * by_rank[: batch.mask.shape[1]]
        means.append((shares[:, None] @ batch.hidden)[:, 0] / shares.sum(dim=1, keepdim=True))
    embeddings = np.full((len(tokens.ids), COMPONENTS), np.nan)
    whitening = PCA(COMPONENTS, whiten=True, svd_solver="full")
    embeddings[cells] = whitening.fit_transform(torch.cat(means).numpy())
    return {"embeddings": embeddings, "kept": tokens.kept}


def worm_accuracy(folder, shared, seed):
    counts = shared / "data" / "worm" / "worm_embryo.h5ad"
    columns = {"time": "embryo.time.bin", "embryo": "batch", "cell_type": "cell.type"}
    dataset = {"kind": "atlas", "counts": str(counts), "columns": columns, "seed": seed}
    atlas = Atlas(folder, atlas_settings(dataset))
    atlas.tokenize(counts)
    atlas.train()
    atlas.run("atlas.model_quality", "model tokens", "quality")
    atlas.run("atlas.embed_cells", "model tokens", "embeddings=trained.npz")
    np.savez(folder / "pooled.npz", **reweighted_and_whitened(atlas))
    for name in ("trained", "pooled"):
        inputs = f"counts cells trained={name}.npz untrained=untrained.npz"
        atlas.run("atlas.neighbour_accuracy", inputs, f"accuracy={name}.tsv")
    pooled = atlas.table("pooled.tsv").query("method == 'trained'").assign(method="other pooling")
    accuracy = pd.concat([atlas.table("trained.tsv"), pooled])
    return accuracy, atlas.table("quality").set_index("metric")["value"]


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
