"""Times the steps that stream an atlas's counts: `atlas_scale.py [CORES] [MULTIPLE]`.

The atlas has MULTIPLE times Zebrahub's cells, and takes 5.5 GB of scratch disk for each.
Its tokens are the paper's. `whole_atlas.py` times the default model.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from embryome.inputs.h5ad import write_h5ad
from workflow_runs import seconds_by_rule, snakemake_command, timed_run

CELLS, GENES, GENES_PER_CELL, BLOCKS = 120_444, 32_060, 2_500, 84


def write_atlas(path: Path, cells: int) -> None:
    """One random block, repeated: the time depends on the size and not on the values."""
    rng, rows = np.random.default_rng(0), -(-CELLS // BLOCKS)
    genes = np.sort([rng.choice(GENES, GENES_PER_CELL, replace=False) for _ in range(rows)])
    counts = rng.geometric(0.3, genes.size).astype(np.int32)
    ends = np.arange(rows + 1) * GENES_PER_CELL
    block = sparse.csr_matrix((counts, genes.ravel(), ends), shape=(rows, GENES))
    write_h5ad(
        path,
        obs=pd.DataFrame({"time": 1, "embryo": 1}, index=[f"c{n}" for n in range(cells)]),
        var=pd.DataFrame({"mt": np.arange(GENES) < 13}, index=[f"g{n}" for n in range(GENES)]),
        counts=(block[: cells - start] for start in range(0, cells, rows)),
    )


def main(cores: str = "2", multiple: str = "1") -> None:
    with tempfile.TemporaryDirectory() as place:
        folder = Path(place)
        write_atlas(folder / "atlas.h5ad", int(multiple) * CELLS)
        config = {
            "datasets": {"large": {"kind": "atlas", "counts": "atlas.h5ad", "preset": "paper"}}
        }
        (folder / "config.json").write_text(json.dumps(config))
        usage = timed_run([*snakemake_command(cores), "results/large/tokens"], folder)
        print(seconds_by_rule(folder / "results/large"))
    print(f"{usage} from the h5ad to the tokens.")


if __name__ == "__main__":
    main(*sys.argv[1:])
