"""A gene network from some cells, as the workflow builds a stage's."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.api.model import USE, Zebraformer, overlaid
from embryome.arrays import Ints
from embryome.atlas.networks.attention import by_attention
from embryome.atlas.networks.edges import candidate_network, edge_table
from embryome.errors import InputError
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.messages import some
from embryome.model.tokens import FIRST_GENE, Vocabulary, shared_tokens
from embryome.settings.defaults import dataset_settings

INHERITED = ("preset", "device", "attention", *USE)
log = logging.getLogger(__name__)


def in_panel(held: Ints, genes: Iterable[str], vocabulary: Vocabulary) -> Ints:
    """Those of the `held` tokens that are named. A name that fits two genes names neither."""
    find = gene_finder(vocabulary.genes)
    found = {gene: find(str(gene)) for gene in ([genes] if isinstance(genes, str) else genes)}
    if unknown := [str(gene) for gene, places in found.items() if len(places) != 1]:
        log.warning(f"{len(unknown):,} of `genes` name no one gene of the model: {some(unknown)}.")
    return held[np.isin(held - FIRST_GENE, [at[0] for at in found.values() if len(at) == 1])]


def network(
    adata: AnnData, model: Zebraformer, *, genes: Iterable[str] | None = None, **settings: Any
) -> pd.DataFrame:
    """Each gene's strongest edges by attention, over the cells that pass QC.

    The columns are `source` (the query), `target` and `weight`. The network holds the cells' own
    genes, or those of them that are in `genes`. A stage's cells, with the genes of
    `tables/network_genes.tsv`, give `networks/<stage>.tsv`. `settings` changes the model's own.

    For example: `network(late_cells, model, attention={"edges_per_gene": 10})`.
    """
    if not isinstance(model, Zebraformer):
        raise InputError("Call `network(adata, model)` with a model from `train` or `load`.")
    inherited = {key: model.settings[key] for key in INHERITED}
    chosen = dataset_settings("atlas", **overlaid(inherited, settings))
    if unused := sorted(settings.keys() - {*INHERITED}):
        raise InputError(f"`network` does not use the setting `{unused[0]}`. Leave it out.")
    model, options = replace(model, settings=chosen), chosen["attention"]

    tokens = model.tokenize(adata)
    if not len(cells := np.flatnonzero(tokens.kept)):
        raise InputError("No cell of the AnnData passes QC. Loosen the limits under `qc`.")
    size, least = tokens.vocabulary.size, options["min_occurrences"]
    held = shared_tokens(tokens.ids, [cells], vocabulary_size=size, min_occurrences=least)
    panel = held if genes is None else in_panel(held, genes, tokens.vocabulary)
    if len(panel) < 2:
        raise InputError(
            f"A network takes two genes that have a token in at least {least} of the cells, and "
            f"there are {len(panel)}. Give more cells or `genes`, or lower "
            "`attention.min_occurrences`."
        )
    method = by_attention(model.encoder(**chosen["inference"]), tokens)
    candidates = candidate_network(method, tokens, cells, panel)
    return edge_table(candidates, edges_per_gene=options["edges_per_gene"])
