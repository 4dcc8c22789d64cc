"""Times a simulated atlas from h5ad to embeddings: `atlas_training.py FOLDER [TENTHS] [CORES]`.

It has Zebrahub's genes, and TENTHS copies of a simulated tenth of its cells. Held-out cells then
have twins in training, so only the time and memory mean anything. The model is the default one.
FOLDER keeps the counts for the next run, and needs 8 GB. CORES 0 only simulates them.
"""

import json
import shutil
import sys
from itertools import repeat
from pathlib import Path

import anndata
import numpy as np
import pandas as pd

from embryome.settings.defaults import dataset_settings
from embryome.simulate.atlas import OBS_NAMES, AtlasSettings, SimulatedAtlas, simulate_atlas
from embryome.store.h5ad import write_in_blocks
from embryome.tables import read_table
from harness import PROJECT
from workflow_runs import jobs_by_rule, snakemake_command, timed_run

TENTH, COUNTS = 12_044, "atlas.h5ad"
LIKE_ZEBRAHUB = {
    "genes": 32_060,
    "cell_types": 154,
    "depth": 40_000,
    "cell_imbalance": 1,
    "depth_imbalance": 1,
}
DATASET = {"kind": "atlas", "counts": COUNTS, "columns": OBS_NAMES, "device": "cpu"}


def simulated(**sizes: float) -> SimulatedAtlas:
    settings = AtlasSettings(**dataset_settings("atlas", simulate=sizes)["simulate"])
    design = read_table(PROJECT / "resources" / "zebrahub_design.tsv")
    return simulate_atlas(design, settings, rng=np.random.default_rng(0))


def atlas_folder(place: Path, tenths: int) -> Path:
    """Where the counts lie. They are written unless an earlier run left them."""
    folder = place / f"{tenths * TENTH}-cells"
    if (folder / COUNTS).exists():
        return folder
    folder.mkdir(parents=True, exist_ok=True)
    if tenths == 1:
        atlas = simulated(cells=TENTH, **LIKE_ZEBRAHUB)
        obs, var, blocks = atlas.obs, atlas.var, atlas.blocks()
    else:
        tenth = anndata.read_h5ad(atlas_folder(place, 1) / COUNTS)
        obs = pd.concat([tenth.obs.add_suffix(f"-{copy}", axis=0) for copy in range(tenths)])
        var, blocks = tenth.var, repeat(tenth.X, tenths)
    write_in_blocks(folder / "partial", obs=obs, var=var, blocks=blocks, dtype="f4")
    (folder / "partial").rename(folder / COUNTS)
    return folder


def main(place: str, tenths: str = "10", cores: str = "2") -> None:
    folder, cells = atlas_folder(Path(place), int(tenths)), int(tenths) * TENTH
    if cores == "0":
        return
    shutil.rmtree(folder / "results", ignore_errors=True)
    (folder / "config.json").write_text(json.dumps({"datasets": {"large": DATASET}}))
    command = [*snakemake_command(cores), "results/large/cell_embeddings.h5ad"]
    seconds, peak = timed_run(command, folder)
    print(jobs_by_rule(folder / "results/large"))
    print(
        f"{cells:,} cells: {seconds:.0f} s and "
        f"{peak:.1f} GB. At Zebrahub's size the target is 1,800 s and 8 GB."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
