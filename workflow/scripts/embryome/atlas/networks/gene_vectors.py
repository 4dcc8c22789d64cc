"""Networks in which each gene has a vector, and a pair's score is the product of the two."""

from collections.abc import Callable

import numpy as np
import torch

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.attention import strongest_edges
from embryome.atlas.networks.edges import Method, StrongestEdges
from embryome.atlas.networks.strongest_products import strongest_products
from embryome.model.hardware import one_blas_thread
from embryome.model.tokens import Tokens

GENES_PER_BAND = 256


def product_network(vectors: Floats, *, per_gene: int, device: torch.device) -> StrongestEdges:
    """`vectors` has a row for each gene. Only positive products are edges."""
    vectors = np.ascontiguousarray(vectors, dtype=np.float32)
    if device.type == "cpu":
        return strongest_products(vectors, per_gene=per_gene)
    rows = torch.from_numpy(vectors).to(device)
    bands = ((band @ rows.T).clamp_(min=0) for band in rows.split(GENES_PER_BAND))
    return strongest_edges(bands, np.ones(len(rows), np.int64), per_gene=per_gene)


def by_products(
    vectors: Callable[[Ints, Ints], Floats], tokens: Tokens, device: torch.device
) -> Method:
    """`vectors` takes cells and genes. It is given only cells whose counts are at hand."""
    has_counts = tokens.counts.getnnz(axis=1) > 0

    def method(cells: Ints, genes: Ints, *, per_gene: int) -> StrongestEdges:
        cells = cells[has_counts[cells]]
        with one_blas_thread():
            found = vectors(cells, genes) if len(cells) > 1 else np.zeros((len(genes), 1))
            return product_network(found, per_gene=per_gene, device=device)

    return method


def standardised(values: Floats) -> Floats:
    """From cells x genes, the rows whose products are the genes' Pearson correlations."""
    centred = (values - values.mean(axis=0)).T
    lengths = np.linalg.norm(centred, axis=1, keepdims=True)
    # The rounding error of a constant gene must not pass for a signal.
    varies = lengths > 1e-4 * np.linalg.norm(values, axis=0)[:, None]
    return np.divide(centred, lengths, out=np.zeros_like(centred), where=varies)
