"""Atlases of Zebrahub's design in which two domains vary together, from counts to embeddings."""

from dataclasses import dataclass, replace

import numpy as np

from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.fitting import train_model
from embryome.model.tokenizer import Tokenizer, own_vocabulary
from embryome.settings.defaults import dataset_settings
from embryome.simulate.atlas import SimulatedAtlas, draw_cells
from simulated_atlases import DESIGN, counts_of, make_atlas

DOMAINS = list(DESIGN.columns[2:])
MOST_CELLS = 50  # in a unit. The small and the missing units are Zebrahub's own.


@dataclass(frozen=True)
class CoupledAtlas(SimulatedAtlas):
    programme: np.ndarray  # its genes
    activity: np.ndarray  # embryos x domains: the log fold change of those genes

    def log_rates(self, cells, rng):
        rates = super().log_rates(cells, rng)
        activity = self.activity[cells["embryo"].cat.codes, cells["domain"].cat.codes]
        rates[:, self.programme] += activity[:, None].astype(np.float32)
        return rates


class Laboratory:
    """One genome and one model of the `small` preset, and any number of new atlases for it."""

    def __init__(self):
        self.atlas = make_atlas(damaged_cells=0)
        settings = dataset_settings("atlas", preset="small", device="cpu")
        counts, genes = counts_of(self.atlas), self.atlas.genes.assign(kept=True)
        kept, task = np.ones(counts.shape[0], dtype=bool), settings["training"]["task"]
        vocabulary = own_vocabulary(lambda: [counts], kept, genes, task=task)
        self.tokenizer = Tokenizer(vocabulary, genes["gene"].tolist(), **settings["tokens"])
        self.encoder = Encoder.of(train_model(self.encode(counts), settings)[0])

    def encode(self, counts):
        return self.tokenizer.whole([counts], np.ones(counts.shape[0], dtype=bool))

    def experiment(self, seed, *, batch, spread, correlation):
        """New fish: their cells' labels and embeddings, and the two domains that are coupled.

        Every domain of every fish has its own activity of one gene module, with SD `spread`. The
        activities are independent, but for those of one random pair of domains.
        """
        rng, n_genes = np.random.default_rng(seed), len(self.atlas.genes)
        design = DESIGN.assign(**DESIGN[DOMAINS].clip(upper=MOST_CELLS))
        total = int(design[DOMAINS].to_numpy().sum())
        settings = replace(self.atlas.settings, cells=total, cell_imbalance=1)
        first, second = np.sort(rng.choice(len(DOMAINS), 2, replace=False))
        activity = rng.standard_normal((len(design), len(DOMAINS)))
        activity[:, second] *= np.sqrt(1 - correlation**2)
        activity[:, second] += correlation * activity[:, first]
        members, module = self.atlas.members("module")
        changes = {
            "cells": draw_cells(design, settings, rng),
            "by_embryo": batch * rng.standard_normal((len(design), n_genes), dtype=np.float32),
            "seed": int(rng.integers(2**63)),
            "programme": np.arange(n_genes)[members][module == rng.choice(module)],
            "activity": spread * activity,
        }
        atlas = CoupledAtlas(**(vars(self.atlas) | changes))
        tokens = self.encode(counts_of(atlas))
        embeddings = cell_embeddings(self.encoder, tokens.ids, levels=tokens.levels)
        return atlas.cells, embeddings, (DOMAINS[first], DOMAINS[second])
