"""Ranks interactions by how steadily penalised fits keep them."""

from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats, Ints


def schulze(ranks: Floats | Ints) -> Ints:
    """Each candidate's overall rank, from voters x candidates. Lower is better, and 1 is best.

    A voter may give equal ranks. Candidates with as many wins keep their order.

    >>> schulze(np.array([[1, 2, 3], [3, 1, 2], [2, 1, 3]])).tolist()
    [2, 1, 3]
    """
    n_voters, n_candidates = ranks.shape
    prefer = np.zeros((n_candidates, n_candidates), dtype=np.min_scalar_type(n_voters))
    for ballot in ranks:
        prefer += ballot[:, None] < ballot
    paths = prefer * (prefer > prefer.T)
    for via in range(n_candidates):
        np.maximum(paths, np.minimum(paths[:, via, None], paths[via]), out=paths)
    wins = (paths > paths.T).sum(axis=1)
    return np.argsort(np.argsort(-wins, kind="stable")) + 1


def steadiness(values: Floats) -> Floats:
    """|mean| / SD over the first axis, the inverse coefficient of variation. Zero if all are."""
    size, spread = np.abs(values.mean(axis=0)), values.std(axis=0)
    return np.divide(size, spread, out=np.where(size > 0, np.inf, 0.0), where=spread > 0)


@dataclass(frozen=True)
class Ranking:
    order: Ints  # the candidates that any fit kept, best first; the others tie for last
    steadiness: Floats  # of each candidate, at its best penalty
    kept: Floats  # the share of all fits in which each candidate is not zero

    @property
    def ranks(self) -> Ints:
        ranks = np.full(len(self.kept), len(self.order) + 1)
        ranks[self.order] = np.arange(1, len(self.order) + 1)
        return ranks


def rank(values: Floats) -> Ranking:
    """From draws x penalties x candidates. Each penalty votes, and Schulze's method merges them."""
    # Candidates kept in a single draw are all equally steady, and rounding must not order them.
    scores, kept = steadiness(values).round(10), (values != 0).mean(axis=(0, 1))
    # Schulze's ties go to the earlier candidate, so the one kept more often comes first.
    candidates = np.argsort(-kept, kind="stable")[: np.count_nonzero(kept)]
    order = candidates[np.argsort(schulze(-scores[:, candidates]))]
    return Ranking(order, scores.max(axis=0), kept)
