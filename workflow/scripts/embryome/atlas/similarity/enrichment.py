"""Gene set enrichment analysis (GSEA) of genes ranked by a score."""

from collections.abc import Mapping, Sequence

import gseapy
import numpy as np
import pandas as pd

from embryome.arrays import Ints
from embryome.atlas.gene_sets import Libraries, count_matched, match_sets, of_testable_size

COLUMNS = ["term", "size", "es", "nes", "p", "fdr", "leading_genes"]
KEYS = ["library", "time", "time_order"]
SMALLEST_P = 1e-10  # most of the time would go to telling smaller ones apart
COVERAGE = ["genes", "matched_genes", "sets", "tested_sets"]


def rank_enrichment(
    scores: pd.Series,
    sets: Mapping[str, Ints],
    *,
    permutations: int,
    threads: int = 1,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """Tests sets of positions in `scores`, whose index names the genes. Highest NES first.

    The scores are centred, because values that all lie near 1 would cancel GSEA's weighting.
    """
    if not sets or scores.nunique() < 2:
        return pd.DataFrame(columns=COLUMNS)
    # gseapy guesses at the case and format of names, so it is given plain ones.
    aliases = np.array([f"G{position}" for position in range(len(scores))])
    terms = {f"T{number}": term for number, term in enumerate(sets)}
    found = gseapy.prerank(
        pd.Series((scores - scores.median()).to_numpy(), index=aliases),
        {alias: aliases[sets[term]].tolist() for alias, term in terms.items()},
        method="multilevel",
        permutation_num=permutations,
        eps=SMALLEST_P,
        min_size=1,
        max_size=len(scores),
        threads=threads,
        seed=int(rng.integers(2**31)),
        outdir=None,
        no_plot=True,
    ).res2d

    gene_of = dict(zip(aliases, scores.index, strict=True))
    table = found[["ES", "NES", "NOM p-val", "FDR q-val"]].astype(float)
    table.columns = ["es", "nes", "p", "fdr"]
    table["term"] = found["Term"].map(terms)
    table["size"] = [len(sets[term]) for term in table["term"]]
    table["leading_genes"] = [
        ";".join(gene_of[alias] for alias in leading.split(";") if alias)
        for leading in found["Lead_genes"]
    ]
    return table[COLUMNS].sort_values(["nes", "term"], ascending=[False, True], ignore_index=True)


def similarity_enrichment(
    genes: pd.DataFrame,
    libraries: Libraries,
    *,
    counted: Sequence[str],
    min_size: int,
    max_size: int,
    permutations: int,
    seed: int,
    threads: int = 1,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each term's GSEA at each time point, and how many genes and terms of each library took part.

    `genes` is `gene_similarity`'s `by_time`, and `counted` names every gene of the atlas.
    """
    rows, coverage = [], []
    for name, library in libraries.items():
        for (order, time), seen in genes.groupby(["time_order", "time"]):
            scores = seen[seen["status"] == "kept"].set_index("gene")["similarity"].sort_index()
            matched = match_sets(library, scores.index, among=counted)
            sets = of_testable_size(
                matched, n_genes=len(scores), min_size=min_size, max_size=max_size
            )
            # Each time point has its own stream, whichever others are tested with it.
            rng = np.random.default_rng([seed, order])
            table = rank_enrichment(
                scores, sets, permutations=permutations, threads=threads, rng=rng
            )
            key = (name, time, order)
            rows += [(*key, *row) for row in table.itertuples(index=False)]
            coverage.append((*key, len(scores), count_matched(matched), len(library), len(table)))
    enrichment = pd.DataFrame(rows, columns=KEYS + COLUMNS)
    return enrichment, pd.DataFrame(coverage, columns=KEYS + COVERAGE)
