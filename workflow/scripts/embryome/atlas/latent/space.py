"""The leading PCs in which an atlas's embryos differ, and whether there are any to analyse."""

from dataclasses import dataclass

import numpy as np

from embryome.arrays import Floats
from embryome.atlas.latent.domain_pairs import (
    PairTests,
    compare_with_batch,
    most_testable_pcs,
    pair_freedom,
)
from embryome.atlas.latent.embryo_domains import LEAST_FREEDOM, Units
from embryome.maxent import components
from embryome.maxent.components import Null

FEWEST_DOMAINS = 3  # a pair, and one to show the batch effect
BATCH_PCS = 12  # searched for a batch effect


def obstacle(units: Units, embeddings: Floats) -> str:
    """Why the atlas cannot be analysed, or nothing."""
    need = f"{LEAST_FREEDOM} more embryos than time points"
    if len(units.domains) < FEWEST_DOMAINS:
        return (
            f"it takes {FEWEST_DOMAINS} domains with enough cells in {need}, and there "
            f"{'is' if len(units.domains) == 1 else 'are'} {len(units.domains)}"
        )
    if max(pair_freedom(units).values()) < LEAST_FREEDOM:
        return f"no two domains have enough cells, beside a third, in {need}"
    means = units.means(embeddings)
    if np.abs(units.remove_means(means, units.cells).residuals).max() < 1e-6 * np.abs(means).max():
        return "the embryos do not differ once each time point's means are removed"
    return ""


@dataclass(frozen=True)
class LatentSpace:
    """The units, in the leading PCs of what the time points and domains leave."""

    means: Floats  # units x the model's width
    components: Floats
    wide_scores: Floats  # in these PCs, and in the next ones
    sampling: Floats  # the variance of each of those, from its unit's cells
    singular_values: Floats
    null: Null
    above_null: int

    @property
    def scores(self) -> Floats:
        return self.wide_scores[:, : len(self.components)]

    def pair_tests(self, units: Units, *, replicates: int, rng: np.random.Generator) -> PairTests:
        sizes = {"n_pcs": len(self.components), "replicates": replicates}
        return compare_with_batch(units, self.wide_scores, self.sampling, **sizes, rng=rng)


def decompose(
    units: Units, embeddings: Floats, *, most_pcs: int, permutations: int, rng: np.random.Generator
) -> LatentSpace:
    means, cells = units.means(embeddings), units.cells
    removal = units.remove_means(means, cells)
    null = components.permutation_null(
        means, cells, units.remove_means, permutations=permutations, rng=rng
    )
    values = components.singular_values(removal.residuals)
    above = int((values > null.threshold * (1 + 1e-9)).sum())
    n_pcs = min(
        max(above, 1),
        most_pcs,
        most_testable_pcs(max(pair_freedom(units).values())),
        # Each domain keeps two degrees of freedom beside its response to the batch effect.
        components.most_components(removal.leverage, cells, len(means)) - 2,
    )
    rank = int((values > 1e-5 * values[0]).sum())
    pcs = components.principal_components(removal.residuals, min(rank, BATCH_PCS))
    sampling = units.sampling_variances(embeddings @ pcs.T.astype(embeddings.dtype))
    return LatentSpace(means, pcs[:n_pcs], removal.residuals @ pcs.T, sampling, values, null, above)
