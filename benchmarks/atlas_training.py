"""Times a simulated atlas from h5ad to embeddings: `atlas_training.py FOLDER [SHARE] [CORES]`.

The atlas has Zebrahub's genes and SHARE times its cells, and the model is the default one.
FOLDER keeps the counts for the next run, and needs 8 GB. CORES 0 only simulates them.
"""

import json
import resource
import shutil
import sys
from pathlib import Path

import numpy as np

from embryome.settings.defaults import dataset_settings
from embryome.simulate.atlas import OBS_NAMES, AtlasSettings, SimulatedAtlas, simulate_atlas
from embryome.store.h5ad import write_in_blocks
from embryome.tables import read_table
from harness import PROJECT
from workflow_runs import jobs_by_rule, snakemake_command, timed_run

CELLS = 120_444
LIKE_ZEBRAHUB = {
    "genes": 32_060,
    "cell_types": 154,
    "depth": 40_000,
    "cell_imbalance": 1,
    "depth_imbalance": 1,
}
DATASET = {"kind": "atlas", "counts": "atlas.h5ad", "columns": OBS_NAMES, "device": "cpu"}


def simulated(**sizes: float) -> SimulatedAtlas:
    settings = AtlasSettings(**dataset_settings("atlas", simulate=sizes)["simulate"])
    design = read_table(PROJECT / "resources" / "zebrahub_design.tsv")
    return simulate_atlas(design, settings, rng=np.random.default_rng(0))


def write_atlas(path: Path, cells: int) -> None:
    """Every cell is drawn anew, since training stops early on counts that teach it nothing."""
    atlas = simulated(cells=cells, **LIKE_ZEBRAHUB)
    partial = path.with_suffix(".partial")
    write_in_blocks(partial, obs=atlas.obs, var=atlas.var, blocks=atlas.blocks(), dtype="f4")
    partial.rename(path)


def main(place: str, share: str = "1", cores: str = "2") -> None:
    cells = round(float(share) * CELLS)
    folder = Path(place) / f"{cells}-cells"
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "atlas.h5ad").exists():
        write_atlas(folder / "atlas.h5ad", cells)
    if cores == "0":
        return
    shutil.rmtree(folder / "results", ignore_errors=True)
    (folder / "config.json").write_text(json.dumps({"datasets": {"large": DATASET}}))
    command = [*snakemake_command(cores), "results/large/cell_embeddings.h5ad"]
    seconds, peak = timed_run(command, folder)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(jobs_by_rule(folder / "results/large"))
    print(
        f"{cells:,} cells: {seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} CPU s and "
        f"{peak:.1f} GB. At Zebrahub's size the target is 1,800 s and 8 GB."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
