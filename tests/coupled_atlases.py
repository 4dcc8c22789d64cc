"""Atlases of Zebrahub's design in which two domains vary together, from counts to embeddings."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from embryome.model.embeddings import cell_embeddings
from embryome.model.encoder import Encoder
from embryome.model.fitting import train_model
from embryome.model.ranking import nonzero_medians, rank_tokens
from embryome.model.tokens import FIRST_GENE, Tokens, Vocabulary
from embryome.settings.defaults import dataset_settings
from embryome.simulate.atlas import SimulatedAtlas, draw_cells
from simulated_atlases import DESIGN, counts_of, make_atlas

DOMAINS = list(DESIGN.columns[2:])
MOST_CELLS = 50  # in a unit. The small and the missing units are Zebrahub's own.
MAX_TOKENS = 128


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
        counts, genes = counts_of(self.atlas), self.atlas.genes["gene"].tolist()
        medians = nonzero_medians(lambda: [counts], n_genes=len(genes))
        self.vocabulary = Vocabulary(genes, np.nan_to_num(medians, nan=1.0))
        ids = self.encode(counts)
        settings = dataset_settings("atlas", preset="small", device="cpu")
        model, _ = train_model(Tokens(ids, ids.any(axis=1), self.vocabulary), settings)
        self.encoder = Encoder.of(model)

    def encode(self, counts):
        tokens = FIRST_GENE + np.arange(counts.shape[1], dtype=np.int32)
        return rank_tokens(counts, tokens, self.vocabulary.medians, max_tokens=MAX_TOKENS)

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
        with torch.no_grad():
            embeddings = cell_embeddings(self.encoder, self.encode(counts_of(atlas)))
        return atlas.cells, embeddings, (DOMAINS[first], DOMAINS[second])
