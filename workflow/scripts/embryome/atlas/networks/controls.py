"""Each stage's network in each draw of embryos, for the model and for its controls."""

import logging
from collections.abc import Iterator, Mapping

import numpy as np

from embryome.arrays import Ints
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.attention import by_attention
from embryome.atlas.networks.edges import Method, genes_held, prune
from embryome.atlas.networks.rivals import RankProximity, by_coexpression
from embryome.atlas.networks.samples import ControlSample, DrawnNetwork
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens, shared_tokens

log = logging.getLogger(__name__)


def drawn_networks(
    control: str,
    method: Method,
    tokens: Tokens,
    draws: Ints,
    *,
    edges_per_gene: int,
    min_occurrences: int,
) -> Iterator[DrawnNetwork]:
    """`draws` is draws x stages x cells. Each draw has the genes that its own stages share."""
    log.debug("{}: {} draws of {} stages with {:,} cells".format(control, *draws.shape))
    size = tokens.vocabulary.size
    for draw, stages in enumerate(draws):
        genes = shared_tokens(
            tokens.ids, stages, vocabulary_size=size, min_occurrences=min_occurrences
        )
        for order, cells in enumerate(stages):
            facts = control, draw, order, genes_held(tokens, cells)
            if len(genes) < 2:
                yield DrawnNetwork(*facts, 0, genes, genes[:0], genes[:0], np.empty(0))
                continue
            edges = method(cells, genes, per_gene=edges_per_gene)
            pruned = prune(edges.targets, edges.weights, per_gene=edges_per_gene)
            yield DrawnNetwork(*facts, edges.n_edges, genes, *pruned)


def control_networks(
    trained: Encoder,
    whole: Tokens,
    thinned: Tokens,
    sample: ControlSample,
    *,
    untrained: Encoder,
    retrained: Mapping[int, Encoder],
    edges_per_gene: int,
    min_occurrences: int,
) -> Iterator[DrawnNetwork]:
    """`retrained` has a model for each further seed. The order picks each one's random stream."""
    encoders = {
        names.BALANCED: trained,
        names.PERMUTED: trained,
        names.UNTRAINED: untrained,
        names.RANK_PROXIMITY: RankProximity(trained.weights, trained.layers, trained.heads),
    } | {f"{names.SEED} {seed}": encoder for seed, encoder in retrained.items()}
    methods = {
        names.EQUAL_CELLS: by_attention(trained, whole),
        **{control: by_attention(encoder, thinned) for control, encoder in encoders.items()},
        names.COEXPRESSION: by_coexpression(sample.counts, device=trained.device),
    }
    for control, method in methods.items():
        yield from drawn_networks(
            control,
            method,
            whole if control == names.EQUAL_CELLS else thinned,
            sample.permuted if control == names.PERMUTED else sample.balanced,
            edges_per_gene=edges_per_gene,
            min_occurrences=min_occurrences,
        )
