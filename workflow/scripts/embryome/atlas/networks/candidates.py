"""A stage's candidate edges: on the shared panel, among its own genes, and in resamples."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from embryome.arrays import Ints
from embryome.atlas.networks.edges import CANDIDATES_PER_GENE, CandidateNetwork, Method, Resamples
from embryome.atlas.networks.method import MethodRecipe
from embryome.errors import InputError
from embryome.model.tokens import Tokens
from embryome.progress import with_bar
from embryome.streams import stream


def candidate_network(
    recipe: MethodRecipe, method: Method, tokens: Tokens, cells: Ints, genes: Ints
) -> CandidateNetwork:
    if len(genes) < 2:
        raise InputError(
            f"A network takes two genes that are seen in enough cells, and there are {len(genes)}. "
            "Give it more cells or genes, or lower `network.min_cells` and "
            "`attention.min_occurrences`."
        )
    held = recipe.cells_with(tokens, cells)
    edges = replace(method(cells, genes, per_gene=CANDIDATES_PER_GENE), occurrences=held[genes])
    names = tokens.vocabulary.names(genes)
    return CandidateNetwork(names, genes, len(cells), int(np.count_nonzero(held)), edges)


def halves(units: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Without end, the places of a random half of the units, and then of the other half."""
    while True:
        is_first = rng.permutation(units.max() + 1)[units] % 2 == 0
        yield from (np.flatnonzero(is_first), np.flatnonzero(~is_first))


def resampled_networks(
    methods: Sequence[Method],
    cells: Ints,
    genes: Ints,
    embryos: np.ndarray,
    *,
    resamples: int,
    seed: int,
) -> Resamples:
    """The network again, from half of the embryos and by each training seed's method in turn.

    `embryos` names that of each of `cells`. With only one name, the cells are halved instead.
    """
    names, units = np.unique(embryos.astype(str), return_inverse=True)
    has_embryos = len(names) > 1
    rng = stream(seed, "atlas.network_resamples")
    drawn = halves(units if has_embryos else np.arange(len(cells)), rng)
    networks = [
        methods[turn % len(methods)](cells[next(drawn)], genes, per_gene=CANDIDATES_PER_GENE)
        for turn in with_bar(range(max(resamples, len(methods))), "Resampling a network")
    ]
    over = "embryos" if has_embryos else "cells"
    return Resamples(
        np.stack([network.targets for network in networks]),
        np.stack([network.weights for network in networks]),
        over + f" and {len(methods)} training seeds" * (len(methods) > 1),
    )
