"""What is in each module: its leading genes, its transcription factors and its enriched terms."""

from collections.abc import Mapping, Sequence

import pandas as pd

from embryome.atlas.discoveries import false_discovery_rates
from embryome.atlas.gene_sets import Libraries, match_sets, of_testable_size, over_representation
from embryome.atlas.modules.matching import KEY

LISTED_GENES, GENES_IN_NAME = 10, 3
FEWEST_IN_TERM = 3
TERM_COLUMNS = [*KEY, "library", "term", "size", "overlap", "expected", "p", "fdr", "genes"]


def centrality(genes: pd.DataFrame, edges: pd.DataFrame) -> pd.Series:
    """The weight of a gene's edges within its module, as a share of the module's highest."""
    module = genes.set_index("gene")["module"]
    inside = edges[edges["source"].map(module) == edges["target"].map(module)]
    weight = inside.melt("weight", ["source", "target"]).groupby("value")["weight"].sum()
    own = genes["gene"].map(weight).astype(float).fillna(0)
    return (own / own.groupby(genes["module"]).transform("max")).fillna(0)


def leaders(genes: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each group's leading genes and factors: those that are central, and stay in their module."""
    scored = genes.assign(score=genes["centrality"] * genes["stability"].fillna(1))
    scores = scored.groupby([*by, "gene", "factor"], as_index=False)["score"].sum()
    ranked = scores.sort_values("score", ascending=False, kind="stable")

    def listed(rows: pd.DataFrame, limit: int = LISTED_GENES, joint: str = ";") -> pd.Series:
        return rows.groupby(by).head(limit).groupby(by)["gene"].agg(joint.join)

    return pd.DataFrame(
        {
            "name": listed(ranked, GENES_IN_NAME, ", "),
            "leading_genes": listed(ranked),
            "factors": listed(ranked[ranked["factor"]]),
        }
    )


def module_terms(
    genes: pd.DataFrame,
    libraries: Libraries,
    *,
    among: Sequence[str],
    min_size: int,
    max_size: int,
    fdr: float,
) -> pd.DataFrame:
    """The terms enriched in each module, against the genes of all modules of its stage.

    One FDR covers a stage's modules and libraries, or some of so many would be named by chance.
    """
    enriched = []
    for stage, network in genes.groupby("stage", sort=False):
        names, tests = network["gene"].tolist(), []
        for title, library in libraries.items():
            sets = match_sets(library, names, among=among)
            sets = of_testable_size(sets, n_genes=len(names), min_size=min_size, max_size=max_size)
            for module in network["module"].unique() if sets else ():
                table = over_representation(
                    (network["module"] == module).to_numpy(), sets, genes=names
                )
                tests.append(table.assign(stage=stage, module=module, library=title))
        if tests:
            table = pd.concat(tests)
            table["fdr"] = false_discovery_rates(table["p"].to_numpy())
            kept = table[(table["fdr"] < fdr) & (table["overlap"] >= FEWEST_IN_TERM)]
            enriched.append(kept.sort_values(["module", "p"], kind="stable")[TERM_COLUMNS])
    return pd.concat(enriched or [pd.DataFrame(columns=TERM_COLUMNS)], ignore_index=True)


def named(genes: pd.DataFrame, terms: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """A name for each group: its best term, or else its leading genes."""
    table = leaders(genes, by)
    best = terms.sort_values("p", kind="stable").drop_duplicates(by).set_index(by)
    best = best.reindex(table.index)
    table["name"] = table["name"].mask(best["term"].notna(), best["term"])
    table.insert(1, "term_fdr", best["fdr"].astype(float))
    return table.reset_index()


def with_centrality(members: pd.DataFrame, networks: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """In the order of the stages, and then of the modules with their most central genes first."""
    tables = []
    for stage, edges in networks.items():
        genes = members[members["stage"] == stage]
        genes = genes.assign(centrality=centrality(genes, edges))
        tables.append(genes.sort_values(["module", "centrality"], ascending=[True, False]))
    return pd.concat([table for table in tables if len(table)] or tables, ignore_index=True)
