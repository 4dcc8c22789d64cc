"""Times a simulated atlas, h5ad to report: `whole_atlas.py FOLDER [CORES] [CELLS] [TARGET]`.

It has Zebrahub's embryos, cells and genes, as many gene sets as zebrafish have in GO Biological
Process, and every default of the `standard` preset. FOLDER keeps the counts for the next run, and
needs 15 GB. CORES 0 only simulates them. The time and memory of each rule go to `rules.tsv` there.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np

from embryome.settings.defaults import dataset_settings
from embryome.simulate.atlas import OBS_NAMES, AtlasSettings, SimulatedAtlas, simulate_atlas
from embryome.store.h5ad import write_in_blocks
from embryome.store.lists import write_list
from embryome.tables import read_table
from harness import PROJECT
from workflow_runs import jobs_by_rule, snakemake_command, timed_run

CELLS, GENES, SETS = 120_444, 32_060, 4_492
LIKE_ZEBRAHUB = {
    "genes": GENES,
    "cell_types": 154,
    "depth": 40_000,
    "cell_imbalance": 1,
    "depth_imbalance": 1,
}
DATASET = {
    "kind": "atlas",
    "simulated": True,
    "counts": "atlas.h5ad",
    "gene_sets": "library.gmt",
    "transcription_factors": "factors.txt",
    "columns": OBS_NAMES,
    "stages": {
        "early": ["10hpf", "12hpf", "14hpf"],
        "middle": ["16hpf", "19hpf"],
        "late": ["24hpf", "2dpf", "3dpf", "5dpf", "10dpf"],
    },
    "device": "cpu",
}


def write_library(path: Path, genes: np.ndarray) -> None:
    """A program's genes lie side by side, so the sets from a narrow window are often enriched."""
    rng, lines = np.random.default_rng(0), []
    for index, size in enumerate(rng.lognormal(3.2, 1.3, SETS).clip(5, 5000).astype(int)):
        window = GENES if index % 2 else 4 * size
        chosen = rng.integers(GENES - window + 1) + rng.choice(window, size, replace=False)
        kind = ("development", "metabolic process", "signaling")[index % 3]
        lines.append("\t".join([f"{kind} {index}", "", *genes[chosen]]))
    path.write_text("\n".join(lines) + "\n")


def simulated(**sizes: float) -> SimulatedAtlas:
    settings = AtlasSettings(**dataset_settings("atlas", simulate=sizes)["simulate"])
    design = read_table(PROJECT / "resources" / "zebrahub_design.tsv")
    return simulate_atlas(design, settings, rng=np.random.default_rng(0))


def write_inputs(folder: Path, cells: int) -> None:
    atlas = simulated(cells=cells, **LIKE_ZEBRAHUB)
    folder.mkdir(parents=True, exist_ok=True)
    genes, partial = atlas.genes["gene"], folder / "partial"
    write_library(folder / "library.gmt", genes.to_numpy())
    write_list(genes[atlas.genes["transcription_factor"]], folder / "factors.txt")
    write_in_blocks(partial, obs=atlas.obs, var=atlas.var, blocks=atlas.blocks(), dtype="f4")
    partial.rename(folder / "atlas.h5ad")


def main(place: str, cores: str = "2", cells: str = str(CELLS), *targets: str) -> None:
    folder = Path(place) / f"{cells}-cells"
    if not (folder / "atlas.h5ad").exists():
        write_inputs(folder, int(cells))
    (folder / "config.json").write_text(json.dumps({"datasets": {"large": DATASET}}))
    if cores == "0":
        return
    shutil.rmtree(folder / "results", ignore_errors=True)
    usage = timed_run([*snakemake_command(cores), *targets], folder)
    by_rule = jobs_by_rule(folder / "results/large")
    by_rule.to_csv(folder / "rules.tsv", sep="\t")
    print(by_rule.to_string())
    print(
        f"{int(cells):,} cells: {usage} on {cores} core(s), "
        f"with {by_rule['cpu_time'].sum():.0f} s of CPU in its jobs. "
        "At Zebrahub's size the target is 3,600 s on 2 cores, and 8 GB."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
