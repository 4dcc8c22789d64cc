"""An atlas from counts to claims in one process, through the functions that the steps call.

Each result is computed once, and only if it is asked for.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from types import SimpleNamespace

import anndata
import numpy as np
import pandas as pd
import torch

import embryome as em
from embryome.api.model import own_tokens
from embryome.atlas.equal_depth import equal_depth
from embryome.atlas.networks import control_names as names
from embryome.atlas.networks.candidates import candidate_network
from embryome.atlas.networks.controls import control_methods, drawn_networks, draws_of
from embryome.atlas.networks.edges import edge_table
from embryome.atlas.networks.hourglass import MEASURES, SIZES
from embryome.atlas.networks.measures import control_measures
from embryome.atlas.networks.method import recipe_of
from embryome.atlas.perturbation.design import plan_perturbations
from embryome.atlas.retrained import at_depth, perturbations_again
from embryome.atlas.similarity.gene_similarity import filters_for
from embryome.atlas.similarity.trend_controls import EQUAL, similarity_controls
from embryome.atlas.stages import cells_and_panel, focus_order
from embryome.claims.atlas_networks import WAISTS, network_claims
from embryome.claims.atlas_perturbation import perturbation_claims
from embryome.claims.atlas_similarity import similarity_claims
from embryome.claims.verdicts import SUPPORTED
from embryome.model.architecture import Architecture
from embryome.model.embeddings import cell_embeddings
from embryome.model.fitting import untrained_model
from embryome.model.neighbours import neighbour_accuracy
from embryome.model.quality import cell_losses
from embryome.store.model import Bert

AGAIN = f"{names.SEED} again"  # under which a network is measured, and not rewired
NO_MODEL = SimpleNamespace(device=torch.device("cpu"))


def trained(adata, seeds, **settings):
    """A run's own model, and those of its further training seeds."""
    settings = {"preset": "small", "device": "cpu"} | settings
    return [em.train(adata, seed=seed, **settings) for seed in seeds]


def several(by_model):
    return by_model * 2 if len(by_model) == 1 else by_model


@dataclass
class Run:
    """`models` may come from another atlas with these genes. Co-expression needs none.

    A single model is counted twice. Training then adds nothing to an interval, so a false claim
    passes more easily than it does for a user.
    """

    adata: anndata.AnnData
    cells: pd.DataFrame
    settings: dict
    models: list = field(default_factory=list)

    def like(self, *shared, **changes):
        """Another run, which takes over the results that are named."""
        other = replace(self, **changes)
        vars(other).update({name: getattr(self, name) for name in ("tokens", "encoders", *shared)})
        return other

    @cached_property
    def tokens(self):
        if self.models:
            return self.models[0].tokenize(self.adata)
        return own_tokens(self.adata, self.settings)

    @cached_property
    def encoders(self):
        return [model.encoder() for model in self.models] or [NO_MODEL]

    @cached_property
    def untrained(self):
        shape = Architecture.of(self.models[0].bert.config)
        start = untrained_model(self.tokens, shape, self.models[0].settings)
        return Bert.of(start).encoder(device="cpu")

    @cached_property
    def thinned(self):
        keys = ("depth", "depth_quantile", "cells_per_embryo", "draws", "permutations")
        return equal_depth(
            [self.adata.X],
            self.tokens,
            self.cells,
            totals=self.adata.X.sum(axis=1).A1.astype(int),
            genes=self.adata.var_names.tolist(),
            seed=self.settings["seed"],
            **{key: self.settings["controls"][key] for key in keys},
        )

    @cached_property
    def embedded(self):
        """By each model, at equal depth."""
        options = self.settings["similarity"]
        found = [at_depth(each, self.thinned.tokens, self.cells, options) for each in self.encoders]
        return [each._replace(cosines=list(each.cosines)) for each in found]

    @cached_property
    def count_similarity(self):
        return self.thinned.count_similarity

    def trend_tables(self, libraries):
        """Each model's tables for `similarity_claims`. The paper's tests decide nothing."""
        labels = {
            "cells": self.cells,
            "domains": pd.DataFrame({"domain": np.unique(self.cells.get("domain", []))}),
            "timing": pd.DataFrame({"unit": ["type and time point"], "p": np.nan}),
        }
        return [
            labels
            | similarity_controls(
                {EQUAL: atlas},
                self.cells,
                libraries,
                counted=self.adata.var_names.tolist(),
                count_similarity=None if index else self.count_similarity,
                filters=filters_for(self.settings["similarity"], self.tokens.vocabulary),
                settings=self.settings,
            )._asdict()
            for index, atlas in enumerate(self.embedded)
        ]

    def similarity_claims(self, tables):
        options = {key: self.settings["claims"][key] for key in ("domains", "peak_time")}
        return list(similarity_claims(several(tables), **options))

    @property
    def recipe(self):
        return recipe_of(self.settings["network"]["method"])

    def networks(self, wanted):
        """Of these controls, as `control_networks` makes them."""
        sample, options = self.thinned.sample, self.settings["attention"]
        options = options | {"min_cells": self.settings["network"]["min_cells"]}
        data = self.encoders[0], self.tokens, self.thinned.tokens, sample
        models = {"untrained": self.encoders[0], "retrained": {}}  # neither decides anything here
        methods = control_methods(self.recipe, *data, **models, seed=self.settings["seed"])
        found, left = [], {*wanted}
        for control, method, tokens in methods:
            if control in left:
                draws = draws_of(control, sample)
                found += drawn_networks(control, self.recipe, method, tokens, draws, **options)
            if not (left := left - {control}):
                break
        return found

    def measured(self, networks, known=None):
        starts, tail = self.settings["controls"]["starts"], self.settings["topology"]["min_tail"]
        options = {"starts": starts, "min_tail": tail, "seed": self.settings["seed"]}
        return control_measures(enumerate(networks), known, **options)

    @cached_property
    def measures(self):
        """The other controls can only take a waist's support away, so they run if it has any."""
        own = [each._replace(control=AGAIN) for each in self.networks([names.BALANCED])]
        measures = self.measured(own).assign(control=names.BALANCED)
        if self.recipe.uses_model:
            measures = pd.concat([measures, measures.assign(control=AGAIN)])
        waists = {claim.claim for claim in WAISTS.values()}
        if any(c.verdict == SUPPORTED and c.claim in waists for c in self.network_claims(measures)):
            others = [each._replace(control=names.BALANCED) for each in own]
            others += self.networks([names.SHUFFLED, names.RANK_PROXIMITY])
            measures = pd.concat([self.measured(others), measures[measures["control"] == AGAIN]])
        return measures

    def network_claims(self, measures):
        """The networks of all cells decide nothing, and are not built."""
        design = self.thinned.design
        topology = design[["stage"]].assign(
            **dict.fromkeys([*MEASURES, *SIZES], np.nan), method=self.settings["network"]["method"]
        )
        tables = {"networks": measures, "design": design, "topology": topology}
        if "precision" in measures:
            tables["known_edges"] = pd.DataFrame({"precision": [np.nan]})
        margin = self.settings["claims"]["comparable_within"]["modularity"]
        return list(network_claims(tables, focus=focus_order(self.settings), margin=margin))

    @cached_property
    def stage_edges(self):
        stages, _ = cells_and_panel(self.tokens, self.cells["stage"].to_numpy(), self.settings)
        limits = {"min_cells": self.settings["network"]["min_cells"], "min_occurrences": 1}
        panel = self.recipe.shared_genes(self.tokens, stages.values(), **limits)
        method = self.recipe.build(self.encoders[0], self.tokens)
        return [
            edge_table(
                candidate_network(self.recipe, method, self.tokens, cells, panel),
                edges_per_gene=self.settings["attention"]["edges_per_gene"],
            )
            for cells in stages.values()
        ]

    def trials(self, edges, factors=(), **changes):
        stages, panel = cells_and_panel(self.tokens, self.cells["stage"].to_numpy(), self.settings)
        focus = list(stages)[focus_order(self.settings)]
        options = self.settings["perturbation"] | {"focus_stage": focus} | changes
        tokens, seed = self.tokens, self.settings["seed"]
        factors = tokens.vocabulary.tokens_of(factors)
        return plan_perturbations(
            tokens, self.cells, stages, panel, edges, factors, **options, seed=seed
        ).trials

    def perturbed(self, trials):
        """Each model's tables for `perturbation_claims`."""
        design = {"design": self.settings["stages"]}
        return [design | perturbations_again(each, self.tokens, trials) for each in self.encoders]

    def perturbation_claims(self, tables):
        margin = self.settings["claims"]["comparable_within"]["perturbation"]
        return list(
            perturbation_claims(several(tables), focus=focus_order(self.settings), margin=margin)
        )

    @cached_property
    def losses(self):
        return cell_losses(self.encoders[0], self.tokens, self.cells, self.models[0].settings)

    @cached_property
    def embeddings(self):
        return {
            name: cell_embeddings(encoder, self.tokens.ids, levels=self.tokens.levels)
            for name, encoder in {"trained": self.encoders[0], "untrained": self.untrained}.items()
        }

    def accuracy(self, cells):
        keys = ("accuracy_cells", "neighbours", "resamples")
        return neighbour_accuracy(
            self.embeddings,
            lambda chosen: self.adata.X[chosen],
            cells,
            self.tokens.kept,
            seed=self.settings["seed"],
            **{key: self.settings["controls"][key] for key in keys},
        )
