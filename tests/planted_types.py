"""Simulated embryos of one stage, taken from counts to a tree of cell types."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from embryome.lineage.geometry import geometries
from embryome.lineage.sanity import normalize
from embryome.lineage.types.hierarchy import TypingSettings, find_cell_types
from embryome.settings.defaults import dataset_settings
from embryome.simulate.embryos import Design, simulate_embryos
from embryome.tables import read_table

CONTACTS = Path(__file__).parents[1] / "resources" / "ascidian_contacts.tsv"
PAPER_EMBRYOS = {8: 8, 16: 11, 32: 14, 64: 8}
DESIGN = Design(
    embryos=PAPER_EMBRYOS,
    genes=600,
    zygotic_genes=240,
    reads_per_gene=300,
    mothers=3,
    missing=0.03,
    noise=0.25,
    type_strength=1,
    staging=0.2,
    coupling=1,
    variance_ratio=1.5,
    varying_stages=(32, 64),
    sides=2,
)


def typing_settings(**changes):
    return TypingSettings.of(dataset_settings("lineage", cell_types=changes)["cell_types"])


def simulate(stage, seed, *, embryos=None, **changes):
    design = replace(DESIGN, embryos={stage: embryos or PAPER_EMBRYOS[stage]}, **changes)
    shapes = geometries(read_table(CONTACTS), sides=2)
    return simulate_embryos(design, shapes, rng=np.random.default_rng(seed))[1][stage]


def type_cells(counts, embryos, *, places, copies, settings, seed):
    in_every_embryo = pd.DataFrame(counts).groupby(np.asarray(embryos)).any().all().to_numpy()
    expression = normalize(counts)
    return find_cell_types(
        expression.mean[:, in_every_embryo],
        expression.error[:, in_every_embryo],
        pd.factorize(np.asarray(embryos))[0],
        places=places,
        copies=copies,
        settings=settings,
        rng=np.random.default_rng(seed),
    )
