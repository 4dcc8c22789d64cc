"""Each stage's network in each draw of embryos, by the chosen method and by its controls."""

import logging
from collections.abc import Iterator, Mapping

import numpy as np

from embryome.arrays import Ints
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.artefacts import RankProximity, with_shuffled_counts
from embryome.atlas.networks.edges import Method, prune
from embryome.atlas.networks.method import MethodRecipe
from embryome.atlas.networks.methods import coexpression
from embryome.atlas.networks.samples import ControlSample, DrawnNetwork
from embryome.atlas.networks.shares import remembering
from embryome.model.encoder import Encoder
from embryome.model.tokens import Tokens
from embryome.progress import with_bar
from embryome.streams import stream

# A draw is small and thinned, and only its topology counts, so its genes need fewer cells.
CELLS_PER_SIGHTING, FEWEST_SIGHTINGS = 20, 3
# These only need their mean, and so fewer draws.
BESIDE = (names.EQUAL_CELLS, names.UNTRAINED, names.SHUFFLED, names.RANK_PROXIMITY)
FEWEST_DRAWS = 4
log = logging.getLogger(__name__)


def drawn_networks(
    control: str,
    recipe: MethodRecipe,
    method: Method,
    tokens: Tokens,
    draws: Ints,
    *,
    edges_per_gene: int,
    min_cells: int,
    min_occurrences: int,
) -> Iterator[DrawnNetwork]:
    """`draws` is draws x stages x cells. Each draw has the genes that its own stages share."""
    log.debug("{}: {} draws of {} stages with {:,} cells".format(control, *draws.shape))
    least = min(min_cells, max(FEWEST_SIGHTINGS, draws.shape[2] // CELLS_PER_SIGHTING))
    for draw, stages in enumerate(with_bar(draws, f"Control networks, {control}")):
        genes = recipe.shared_genes(
            tokens, stages, min_cells=least, min_occurrences=min_occurrences
        )
        for order, cells in enumerate(stages):
            facts = control, draw, order, int(np.count_nonzero(recipe.cells_with(tokens, cells)))
            if len(genes) < 2:
                yield DrawnNetwork(*facts, 0, genes, genes[:0], genes[:0], np.empty(0))
                continue
            edges = method(cells, genes, per_gene=edges_per_gene)
            pruned = prune(edges.targets, edges.weights, per_gene=edges_per_gene)
            yield DrawnNetwork(*facts, edges.n_edges, genes, *pruned)


def control_methods(
    recipe: MethodRecipe,
    trained: Encoder,
    whole: Tokens,
    thinned: Tokens,
    sample: ControlSample,
    *,
    untrained: Encoder,
    retrained: Mapping[int, Encoder],
    seed: int,
) -> Iterator[tuple[str, Method, Tokens]]:
    """The controls that mean something for this method. Their order picks their random streams."""

    def in_every_draw(encoder: Encoder) -> Method:
        return recipe.build(encoder if recipe.reads_counts else remembering(encoder), thinned)

    yield names.EQUAL_CELLS, recipe.build(trained, whole), whole
    own = in_every_draw(trained)
    yield names.BALANCED, own, thinned
    yield names.PERMUTED, own, thinned
    if recipe.uses_model:
        yield names.UNTRAINED, recipe.build(untrained, thinned), thinned
    if recipe.reads_counts:
        stages = map(np.unique, sample.balanced.swapaxes(0, 1))
        shuffled = with_shuffled_counts(thinned, stages, stream(seed, "atlas.shuffled_counts"))
        yield names.SHUFFLED, recipe.build(trained, shuffled), shuffled
    else:
        stand_in = RankProximity(trained.weights, trained.layers, trained.heads)
        yield names.RANK_PROXIMITY, recipe.build(stand_in, thinned), thinned
    if recipe.uses_model:
        for training_seed, encoder in retrained.items():
            yield f"{names.SEED} {training_seed}", in_every_draw(encoder), thinned
    if recipe != coexpression.RECIPE:
        yield names.COEXPRESSION, coexpression.RECIPE.build(trained, thinned), thinned


def draws_of(control: str, sample: ControlSample) -> Ints:
    if control in BESIDE:
        return sample.balanced[: max(FEWEST_DRAWS, len(sample.balanced) // 3)]
    return sample.permuted if control == names.PERMUTED else sample.balanced


def control_networks(
    recipe: MethodRecipe,
    trained: Encoder,
    whole: Tokens,
    thinned: Tokens,
    sample: ControlSample,
    *,
    untrained: Encoder,
    retrained: Mapping[int, Encoder],
    seed: int,
    **limits: int,
) -> Iterator[DrawnNetwork]:
    """`retrained` has a model for each further seed. `limits` are those of `drawn_networks`."""
    for control, method, tokens in control_methods(
        recipe, trained, whole, thinned, sample, untrained=untrained, retrained=retrained, seed=seed
    ):
        draws = draws_of(control, sample)
        yield from drawn_networks(control, recipe, method, tokens, draws, **limits)
