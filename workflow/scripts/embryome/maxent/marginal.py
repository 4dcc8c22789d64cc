"""The likelihood of an embryo, summed over the places that its cells may have."""

import numpy as np
from scipy.special import logsumexp

from embryome.arrays import Floats
from embryome.maxent.arrangements import MISSING, Embryos, exchangeable

CHAINS, TEMPERATURES = 8, 60


def log_density(values: Floats, covariance: Floats) -> float:
    root = np.linalg.cholesky(covariance)
    distance = values @ np.linalg.solve(covariance, values)
    return float(-(distance + len(values) * np.log(2 * np.pi)) / 2 - np.log(root.diagonal()).sum())


def log_likelihoods(
    embryos: Embryos,
    coupling: Floats,
    *,
    rng: np.random.Generator,
    chains: int = CHAINS,
    temperatures: int = TEMPERATURES,
) -> Floats:
    """For each embryo, the log of its cells' density under J, averaged over their deals.

    If J is averaged over each type's places, the deal does not matter and the answer is exact.
    Annealed importance sampling (Neal 2001) leads from there to J itself.
    """
    start, n_pcs = exchangeable(coupling, embryos.place_types), embryos.scores.shape[1]
    covariance, deal = np.linalg.inv(start), embryos.deal_at_random(rng)
    seen = np.repeat(deal.occupants != MISSING, n_pcs, axis=1)
    rows = zip(deal.values, seen, strict=True)
    exact = np.array([log_density(x[own], covariance[np.ix_(own, own)]) for x, own in rows])
    if np.allclose(change := coupling - start, 0, atol=1e-9 * np.abs(start).max()):
        return exact

    deal = deal.repeated(chains)
    weights, logs = np.ones(len(deal.values)), np.zeros(len(deal.values))
    deal.shuffle(start, weights, sweeps=5, rng=rng)
    for share in np.arange(1, temperatures + 1) / temperatures:
        logs -= (deal.values @ change * deal.values).sum(axis=1) / (2 * temperatures)
        deal.shuffle(start + share * change, weights, sweeps=1, rng=rng)
    volumes = np.linalg.slogdet(coupling)[1] - np.linalg.slogdet(start)[1]
    return exact + volumes / 2 + logsumexp(logs.reshape(-1, chains), axis=1) - np.log(chains)
