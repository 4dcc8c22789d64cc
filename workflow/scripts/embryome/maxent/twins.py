"""Groups of terms that type-level covariances cannot tell apart."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from embryome.arrays import Floats, Ints
from embryome.maxent.fit import jacobian
from embryome.maxent.model import Model


@dataclass(frozen=True)
class Twins:
    groups: Ints  # of each term, numbered in the order of their first terms
    weights: Floats  # each term's effect, in units of that of the first term in its group

    @property
    def n_groups(self) -> int:
        return int(self.groups.max()) + 1

    def members(self, group: int) -> Ints:
        return np.flatnonzero(self.groups == group)

    def _by_group(self, weights: Floats) -> sparse.csr_array:
        return sparse.csr_array((weights, (self.groups, np.arange(len(self.groups)))))

    def totals(self, values: Floats) -> Floats:
        """Fits x terms, as fits x groups. It does not matter which twin a fit picked."""
        return (self._by_group(self.weights) @ values.T).T

    def ties(self) -> sparse.csr_array:
        """Groups x terms: gives all the twins one strength, so that none is favoured."""
        return self._by_group(np.sign(self.weights))


def term_effects(model: Model, target: Floats) -> Floats:
    """Terms x covariances: what each term does as it leaves zero, with no other interaction."""
    state = model.evaluate(model.independent(target), target)
    return jacobian(model, state, target, model.n_within + np.arange(model.n_terms))


def find_twins(model: Model, target: Floats, *, cosine: float) -> Twins:
    """Terms are twins if their effects are parallel, or if a chain of such terms links them."""
    effects = term_effects(model, target)
    lengths = np.linalg.norm(effects, axis=1)
    lengths[lengths == 0] = 1  # the term touches only covariances that were never measured
    effects /= lengths[:, None]
    cosines = effects @ effects.T
    _, groups = connected_components(sparse.csr_array(np.abs(cosines) > cosine), directed=False)
    leaders = np.unique(groups, return_index=True)[1][groups]
    signs = np.where(cosines[np.arange(len(groups)), leaders] < 0, -1.0, 1.0)
    return Twins(groups, signs * lengths / lengths[leaders])
