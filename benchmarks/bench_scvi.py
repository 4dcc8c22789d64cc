"""From simulated counts to cell embeddings, beside scVI: `bench_scvi.py [CELLS]`.

scVI is optional, and comes with the `peers` extra. The two embeddings need not agree:
tests/validation/test_embedding_accuracy.py scores them on real cells.
"""

import sys

from anndata import AnnData
from scipy import sparse

from embedders import HAS_SCVI, by_scvi, by_zebraformer, timed
from harness import Comparison, report
from whole_atlas import simulated


def comparison(cells: str = "2000") -> Comparison:
    atlas = simulated(cells=int(cells), genes=10_000)
    adata = AnnData(sparse.vstack([*atlas.blocks()], format="csr"), atlas.obs, atlas.var)
    return Comparison(
        f"Training and embedding, {cells} cells",
        ours=lambda: timed(by_zebraformer, adata, seed=0),
        peer=lambda: timed(by_scvi, adata, seed=0),
        target=2,
        repeats=1,
    )


if __name__ == "__main__":
    if HAS_SCVI:
        report("scvi", [comparison(*sys.argv[1:])])
    else:
        print("Skipped scVI, since scvi-tools is not installed: pip install -e '.[peers]'")
