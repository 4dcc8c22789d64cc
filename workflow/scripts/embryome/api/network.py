"""A gene network from some cells, as the workflow builds a stage's."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from anndata import AnnData

from embryome.api.counts import by_name
from embryome.api.model import USE, Zebraformer, overlaid
from embryome.arrays import Ints
from embryome.atlas.networks.candidates import candidate_network, resampled_networks
from embryome.atlas.networks.edges import edge_table, stable_edges
from embryome.atlas.networks.method import recipe_of
from embryome.errors import InputError
from embryome.inputs.cell_sheet import as_text
from embryome.inputs.gene_names import gene_finder
from embryome.inputs.messages import some, suggest
from embryome.model.tokenizer import batch_numbers
from embryome.model.tokens import FIRST_GENE, Vocabulary
from embryome.replicates import joined_names
from embryome.settings.defaults import dataset_settings

INHERITED = ("preset", "device", "seed", "columns", "network", "attention", *USE)
log = logging.getLogger(__name__)


def in_panel(held: Ints, genes: Iterable[str], vocabulary: Vocabulary) -> Ints:
    """Those of the `held` tokens that are named. A name that fits two genes names neither."""
    find = gene_finder(vocabulary.genes)
    found = {gene: find(str(gene)) for gene in ([genes] if isinstance(genes, str) else genes)}
    if unknown := [str(gene) for gene, places in found.items() if len(places) != 1]:
        log.warning(f"{len(unknown):,} of `genes` name no one gene of the model: {some(unknown)}.")
    return held[np.isin(held - FIRST_GENE, [at[0] for at in found.values() if len(at) == 1])]


def labels(adata: AnnData, columns: dict[str, Any], role: str) -> pd.Series:
    """The cells' values in `columns.<role>`, which is one column or a list of them."""
    names = [columns[role]] if isinstance(columns[role], str) else columns[role]
    for name in names:
        if name not in adata.obs:
            raise InputError(
                f"The AnnData has no column {name!r}, which `columns.{role}` names. "
                + suggest(name, map(str, adata.obs.columns))
            )
    return joined_names([as_text(adata.obs[name]) for name in names])


def network(
    adata: AnnData,
    model: Zebraformer,
    *,
    genes: Iterable[str] | None = None,
    stability: bool = False,
    **settings: Any,
) -> pd.DataFrame:
    """Each gene's strongest edges by `network.method`, over the cells that pass QC.

    The columns are `source`, `target` and `weight`. The network holds the genes that are seen in
    enough of these cells, or those of them that are in `genes`. A stage's cells give
    `networks/<stage>.tsv`. `stability=True` adds that column, over halves of the embryos of
    `columns.embryo`, or else of the cells. `settings` changes the model's own.

    For example: `network(late_cells, model, network={"method": "attention"})`.
    """
    if not isinstance(model, Zebraformer):
        raise InputError("Call `network(adata, model)` with a model from `train` or `load`.")
    inherited = {key: model.settings[key] for key in INHERITED}
    chosen = dataset_settings("atlas", **overlaid(inherited, settings))
    if unused := sorted(settings.keys() - {*INHERITED}):
        raise InputError(f"`network` does not use the setting `{unused[0]}`. Leave it out.")
    model, options, columns = replace(model, settings=chosen), chosen["network"], chosen["columns"]
    recipe, per_gene = recipe_of(options["method"]), chosen["attention"]["edges_per_gene"]

    adata = by_name(adata)
    tokens = model.tokenize(adata)
    if columns["batch"] is not None:
        tokens = replace(tokens, batches=batch_numbers(labels(adata, columns, "batch")))
    if not len(cells := np.flatnonzero(tokens.kept)):
        raise InputError("No cell of the AnnData passes QC. Loosen the limits under `qc`.")
    least = chosen["attention"]["min_occurrences"]
    held = recipe.own_genes(tokens, cells, min_cells=options["min_cells"], min_occurrences=least)
    panel = held if genes is None else in_panel(held, genes, tokens.vocabulary)
    method = recipe.build(model.encoder(**chosen["inference"]), tokens)
    candidates = candidate_network(recipe, method, tokens, cells, panel)
    if not stability:
        return edge_table(candidates, edges_per_gene=per_gene)

    embryos = np.zeros(len(cells))
    if columns["embryo"] is not None:
        embryos = labels(adata, columns, "embryo").to_numpy()[cells]
    resamples = resampled_networks(
        [method], cells, panel, embryos, resamples=options["resamples"], seed=chosen["seed"]
    )
    log.info(f"Stability is over halves of the {resamples.over}.")
    return stable_edges(candidates, resamples, edges_per_gene=per_gene)
