"""Pearson's correlation of log(1 + count), with every cell scaled to the median depth."""

import numpy as np

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.edges import Method
from embryome.atlas.networks.gene_vectors import by_products, standardised
from embryome.atlas.networks.method import MethodRecipe
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens


def by_coexpression(encoder: Encoder, tokens: Tokens) -> Method:
    depths = tokens.counts.sum(axis=1).A1.astype(np.float32)

    def vectors(cells: Ints, genes: Ints) -> Floats:
        values = tokens.counts[cells][:, genes].astype(np.float32).toarray()
        values *= np.median(depths[cells]) / depths[cells, None]
        return standardised(np.log1p(values, out=values))

    return by_products(vectors, tokens, encoder.device)


RECIPE = MethodRecipe(by_coexpression, reads_counts=True, uses_model=False)
