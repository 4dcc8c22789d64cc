"""Each gene's largest products with the others, from half of the pairs and a tile at a time."""

import numba
import numpy as np

from embryome.arrays import Floats, Ints
from embryome.atlas.networks.edges import StrongestEdges

TILE = 512


@numba.njit(cache=True, fastmath=True, nogil=True)
def scan_tile(
    tile: Floats, top: int, left: int, targets: Ints, weights: Floats, least: Floats, sums: Floats
) -> int:
    """Gives each positive product above the diagonal to both of its genes, and counts them."""
    positive = 0
    for row in range(len(tile)):
        gene = top + row
        first = max(left, gene + 1)
        products, totals, limits = tile[row, first - left :], sums[first:], least[first:]
        total, entering, limit = np.float64(0), 0, least[gene]
        for column in range(len(products)):
            product = max(products[column], np.float32(0))
            total += product
            totals[column] += product
            positive += 1 if product > 0 else 0
            entering += 1 if product > min(limit, limits[column]) else 0
        sums[gene] += total
        for column in range(len(products) if entering else 0):
            product = products[column]
            if product > min(least[gene], limits[column]):
                for source, target in ((gene, first + column), (first + column, gene)):
                    if product > least[source]:
                        place = weights.shape[1] - 1
                        while place and weights[source, place - 1] < product:
                            weights[source, place] = weights[source, place - 1]
                            targets[source, place] = targets[source, place - 1]
                            place -= 1
                        weights[source, place], targets[source, place] = product, target
                        least[source] = weights[source, -1]
    return positive


def strongest_products(vectors: Floats, *, per_gene: int) -> StrongestEdges:
    """`vectors` has a row in float32 for each of two genes or more."""
    genes = len(vectors)
    shape = genes, min(per_gene, genes - 1)
    targets, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    least, sums, pairs = np.zeros(genes, np.float32), np.zeros(genes), 0
    for top in range(0, genes, TILE):
        for left in range(top, genes, TILE):
            tile = vectors[top : top + TILE] @ vectors[left : left + TILE].T
            pairs += scan_tile(tile, top, left, targets, weights, least, sums)
    return StrongestEdges(targets, weights, sums, sums, np.ones(genes, np.int64), 2 * pairs)
