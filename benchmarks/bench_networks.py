"""The default network of the worm's late stage, beside GRNBoost2 on a sample of its genes.

It needs the worm in `$EMBRYOME_SHARED`, and `pip install arboreto`. Without either it does nothing.
"""

import importlib.util
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

import embryome as em
from harness import PROJECT, RESULTS, Comparison, report
from real_networks import atlas_and_late_cells, log_expression, worm_scorer

SHARED = Path(os.environ.get("EMBRYOME_SHARED", PROJECT.parent / "shared"))
SAMPLED_GENES = 100


def grnboost2(expression: pd.DataFrame, sample: list[str]) -> pd.DataFrame:
    """For each sampled gene, the five others that matter most in arboreto's own regression."""
    from arboreto.core import SGBM_KWARGS, infer_partial_network

    values, genes = expression.to_numpy(np.float32), expression.columns.tolist()
    links = pd.concat(
        infer_partial_network(
            "GBM", SGBM_KWARGS, values, genes, gene, expression[gene].to_numpy()
        ).nlargest(5, "importance")
        for gene in sample
    )
    return links.rename(columns={"target": "source", "TF": "target"})


def compare(model: em.Zebraformer) -> None:
    _, late = atlas_and_late_cells(SHARED, "worm")
    edges = em.network(late, model)
    genes = sorted(set(edges["source"]))
    score, expression = worm_scorer(SHARED, genes), log_expression(late, model, genes)
    # A gene that WormNet lacks would score nothing by any method.
    listed = pd.read_csv(SHARED / "data/worm/wormnet.tsv.gz", sep="\t", keep_default_na=False)
    among = listed[listed.isin(genes).all(axis=1)].to_numpy()
    sample = np.random.default_rng(0).choice(np.unique(among), SAMPLED_GENES, False).tolist()
    start = time.perf_counter()
    theirs = grnboost2(expression, sample)
    seconds = (time.perf_counter() - start) * len(genes) / len(sample)
    step = f"Network of {len(genes):,} genes, against GRNBoost2 scaled up from {len(sample)}"
    report("networks", [Comparison(step, lambda: em.network(late, model), seconds, target=10)])
    ours = edges[edges["source"].isin(sample)]
    shares = pd.DataFrame({"default": score(ours), "GRNBoost2": score(theirs)})
    shares.rename_axis("share_in").to_csv(RESULTS / "network_precision.tsv", sep="\t")
    print(shares)


if __name__ == "__main__":
    if importlib.util.find_spec("arboreto") and (SHARED / "data" / "worm").is_dir():
        with threadpool_limits(1):
            compare(em.train(atlas_and_late_cells(SHARED, "worm")[0]))
    else:
        print(__doc__)
