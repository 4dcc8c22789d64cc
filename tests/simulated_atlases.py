"""Simulated atlases for tests, with the defaults of the config's schema."""

from pathlib import Path

import numpy as np
import yaml
from scipy import sparse

from embryome.simulate.atlas import AtlasSettings, simulate_atlas
from embryome.tables import read_table

PROJECT = Path(__file__).parents[1]
DESIGN = read_table(PROJECT / "resources/zebrahub_design.tsv")
STAGES = {
    "early": ["10hpf", "12hpf", "14hpf"],
    "middle": ["16hpf", "19hpf"],
    "late": ["24hpf", "2dpf", "3dpf", "5dpf", "10dpf"],
}
SCHEMA = yaml.safe_load((PROJECT / "workflow/schemas/atlas_simulation.schema.yaml").read_text())
DEFAULTS = {
    key: node["default"] for key, node in SCHEMA["properties"]["simulate"]["properties"].items()
}


def make_atlas(seed=0, **changes):
    settings = AtlasSettings(**(DEFAULTS | changes))
    return simulate_atlas(DESIGN, settings, rng=np.random.default_rng(seed))


def counts_of(atlas):
    return sparse.vstack(list(atlas.blocks()), format="csr")
