"""Gene similarity in one embryo, beside the cosines of all pairs taken gene by gene."""

import numpy as np
import torch

from embryome.atlas.similarity.gene_cosines import grouped_moments
from harness import Comparison, report

GENES, TOKENS, WIDTH = 20_000, 128, 64


def all_pairs(units, genes):
    order = np.argsort(genes, kind="stable")
    moments = []
    for rows in np.split(units[order], np.flatnonzero(np.diff(genes[order])) + 1):
        if len(rows) > 1:
            cosines = (rows @ rows.T)[~np.tri(len(rows), dtype=bool)]
            moments.append((cosines.mean(dtype=float), cosines.var(dtype=float)))
    return np.array(moments).T


def agree(ours, peer):
    _, cells, mean, variance = ours
    np.testing.assert_allclose([mean[cells > 1], variance[cells > 1]], peer, atol=1e-6)


def comparison(cells, rng):
    shares = rng.lognormal(0, 1.3, GENES)
    genes = rng.choice(GENES, cells * TOKENS, p=shares / shares.sum())
    units = rng.random((len(genes), WIDTH), dtype=np.float32)
    units /= np.linalg.norm(units, axis=1, keepdims=True)
    return Comparison(
        f"Gene similarity, {cells:,} cells",
        ours=lambda: grouped_moments(torch.from_numpy(units), genes),
        peer=lambda: all_pairs(units, genes),
        target=1,
        agree=agree,
    )


if __name__ == "__main__":
    rng = np.random.default_rng()
    report("similarity", (comparison(cells, rng) for cells in (1000, 8000)))
