"""The statistics of Figures 1 to 3, for many resamples of the embryos at once: one in each row."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse, stats

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import weighted_means
from embryome.atlas.similarity.cell_type_timing import MIN_QUARTILE_SIZE
from embryome.atlas.similarity.slopes import row_medians


def pooled_again(
    per_embryo: pd.DataFrame, weights: Ints, *, by: str
) -> tuple[pd.Index, Floats, Ints]:
    """The distinct values of `by`, their pooled similarity in each distinct resample, and which
    of those each resample is. `embryo` holds columns of `weights`.

    A time point has few embryos, so that many resamples are alike there.
    """
    rows, embryos = pd.factorize(per_embryo["embryo"])
    columns, names = pd.factorize(per_embryo[by], sort=True)
    similarity, cells = np.zeros((2, len(embryos), len(names)))
    similarity[rows, columns], cells[rows, columns] = per_embryo["similarity"], per_embryo["cells"]
    distinct, which = np.unique(weights[:, embryos], axis=0, return_inverse=True)
    return names, weighted_means(distinct, similarity, np.where(cells >= 2, cells, 0)), which


def chance_of_later(times: Floats, similarity: Floats) -> Floats:
    """The chance that a group in the lowest quartile is later than one in the highest.

    It is Mann and Whitney's U over the number of pairs, so a tie counts as a half.
    """
    known = np.isfinite(similarity).sum(axis=1, keepdims=True)
    ordered, places = np.sort(similarity, axis=1), (known - 1).clip(min=0) // 4
    lower, upper = (np.take_along_axis(ordered, at, axis=1) for at in (places, known - 1 - places))
    is_low, is_high = similarity <= lower, similarity >= upper
    chances = np.full(len(similarity), np.nan)
    for index, sides in enumerate(zip(is_low & ~is_high, is_high & ~is_low, strict=True)):
        low, high = (times[index, side] for side in sides)
        if min(len(low), len(high)) >= MIN_QUARTILE_SIZE:
            chances[index] = (1 + np.sign(low[:, None] - high).mean()) / 2
    return chances


def centred_ranks(similarity: Floats) -> Floats:
    """Within each row. A gene that a resample lacks takes the middle."""
    filled = np.where(np.isnan(similarity), row_medians(similarity)[:, None], similarity)
    return stats.rankdata(filled, axis=1) - (similarity.shape[1] + 1) / 2


def passed_on(values: Floats, keys: Floats) -> Floats:
    """For each row of `keys`, every gene takes the value of the next one in their order.

    With the same keys, a gene has the same stand-in at every time point that holds both. So a
    random set keeps its chance enrichment over time, as a real one does.
    """
    order, permuted = np.argsort(keys, axis=1), np.empty(keys.shape)
    np.put_along_axis(permuted, order, values[np.roll(order, 1, axis=1)], axis=1)
    return permuted


def top_enrichment(ranks: Floats, sets: Sequence[Ints], *, top: int) -> Floats:
    """For each row of `centred_ranks`, the mean of the `top` highest rank-sum z-scores of the sets.

    It stands in for the NES, which takes too long to repeat in every resample.
    """
    n_genes, sizes = ranks.shape[1], np.array([len(members) for members in sets])
    indptr = np.concatenate([[0], sizes.cumsum()])
    members = sparse.csr_array(
        (np.ones(indptr[-1]), np.concatenate(sets), indptr), (len(sets), n_genes)
    )
    scores = (members @ ranks.T).T / np.sqrt(sizes * (n_genes - sizes) * (n_genes + 1) / 12)
    return np.sort(scores, axis=1)[:, -top:].mean(axis=1)


def beyond_chance(resampled: Floats, permuted: Floats) -> Floats:
    """The data less the mean of the permutations, and each resample less one of them."""
    return resampled - np.append(permuted.mean(), np.resize(permuted, len(resampled) - 1))
