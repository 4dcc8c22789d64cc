"""Gaussian cell embeddings on Zebrahub's design, and the pairs of domains that they give."""

import numpy as np
import pandas as pd

from embryome.atlas.latent.embryo_domains import find_units
from embryome.atlas.latent.space import decompose
from embryome.atlas.latent.tables import pair_table
from embryome.settings.defaults import dataset_settings
from simulated_atlases import DESIGN

WIDTH = 16
DEFAULTS = dataset_settings("atlas")["bridge"]


def design_cells(most=None):
    """The labels of every cell, or of up to `most` in each unit."""
    sizes = DESIGN.set_index(["time", "embryo"]).rename_axis(columns="domain").stack()
    cells = sizes.index.repeat(sizes.clip(upper=most)).to_frame(index=False)
    names = {column: pd.Index(cells[column].unique(), dtype=object) for column in cells}
    return cells.astype({column: pd.CategoricalDtype(order) for column, order in names.items()})


def planted_embeddings(cells, rng, *, batch, spread, pair=None, correlation=0.95):
    """In units of a cell's noise. Each domain varies along one direction with SD `spread`.

    Every domain answers the batch effect through a matrix of its own, and the effect's size
    differs between time points.
    """
    time, embryo, domain = (cells[c].cat.codes.to_numpy() for c in ("time", "embryo", "domain"))
    responses = np.eye(WIDTH) + rng.normal(0, 0.4 / WIDTH**0.5, (10, WIDTH, WIDTH))
    effects = batch * rng.normal(0, np.geomspace(1, 0.01, WIDTH), (40, WIDTH))
    effects = effects @ np.linalg.qr(rng.standard_normal((WIDTH, WIDTH))).Q
    effects *= np.repeat(rng.lognormal(0, 0.3, 10), 4)[:, None]
    activity = rng.standard_normal((40, 10))
    if pair:
        first, second = cells.domain.cat.categories.get_indexer(pair)
        activity[:, second] *= np.sqrt(1 - correlation**2)
        activity[:, second] += correlation * activity[:, first]
    direction = np.linalg.qr(rng.standard_normal((WIDTH, 1))).Q[:, 0]
    units = np.einsum("dij,ej->edi", responses, effects) + spread * activity[..., None] * direction
    means = rng.normal(0, 3, (10, 10, WIDTH))
    return means[time, domain] + units[embryo, domain] + rng.standard_normal((len(cells), WIDTH))


def rank_pairs(cells, embeddings, rng, *, replicates):
    """The workflow's table of pairs, with its default settings, and what it was made from."""
    units = find_units(cells, fewest_cells=DEFAULTS["fewest_cells"])[1]
    space = decompose(units, embeddings, most_pcs=DEFAULTS["pcs"], permutations=20, rng=rng)
    tests = space.pair_tests(units, replicates=replicates, rng=rng)
    return pair_table(units, tests, DEFAULTS["alpha"]), units, space
