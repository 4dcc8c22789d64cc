"""Times an atlas of Zebrahub's size from its h5ad to its tokens. Needs 6 GB of scratch disk."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.inputs.h5ad import write_h5ad

CELLS, GENES, GENES_PER_CELL, BLOCKS = 120_444, 32_060, 2_500, 84
SNAKEFILE = Path(__file__).parents[1] / "Snakefile"


def write_atlas(path: Path) -> None:
    """One random block, repeated: the time depends on the size and not on the values."""
    rng, rows = np.random.default_rng(0), -(-CELLS // BLOCKS)
    genes = np.sort([rng.choice(GENES, GENES_PER_CELL, replace=False) for _ in range(rows)])
    counts = rng.geometric(0.3, genes.size).astype(np.int32)
    ends = np.arange(rows + 1) * GENES_PER_CELL
    block = sparse.csr_matrix((counts, genes.ravel(), ends), shape=(rows, GENES))
    write_h5ad(
        path,
        obs=pd.DataFrame({"time": 1, "embryo": 1}, index=[f"c{n}" for n in range(CELLS)]),
        var=pd.DataFrame({"mt": np.arange(GENES) < 13}, index=[f"g{n}" for n in range(GENES)]),
        counts=(block[: CELLS - start] for start in range(0, CELLS, rows)),
    )


def main(cores: str = "2") -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_atlas(Path(folder, "atlas.h5ad"))
        config = {"datasets": {"large": {"kind": "atlas", "counts": "atlas.h5ad"}}}
        Path(folder, "config.json").write_text(json.dumps(config))
        command = [sys.executable, "-m", "snakemake", "results/large/tokens", "--cores", cores]
        command += ["--snakefile", str(SNAKEFILE), "--configfile", "config.json"]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
        wall = time.perf_counter() - start
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        f"{wall:.0f} s, of which {used.ru_utime + used.ru_stime:.0f} s on the CPU. "
        f"The largest job held {used.ru_maxrss / 1e6:.2f} GB. The target is 120 s and 4 GB."
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
