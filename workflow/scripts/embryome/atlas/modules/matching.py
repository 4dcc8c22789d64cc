"""Follows each stage's modules into the next, and joins them into programmes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from embryome.atlas.discoveries import false_discovery_rates

KEY = ["stage", "module"]
LINK_FDR = 0.01
FEWEST_SHARED = 3
# Large modules pass any test with a sliver, so a link also needs this much of the smaller one.
LEAST_SHARE = 0.2
LINK_COLUMNS = [*KEY, "next_stage", "next_module", "shared", "expected", "jaccard", "p", "fdr"]


def links_between(earlier: pd.Series, later: pd.Series) -> pd.DataFrame:
    """The pairs of modules that overlap beyond chance, from each gene's module at two stages.

    Chance is reckoned on the genes of both networks, since to be in both is no sign of a match.
    """
    both = pd.concat({"module": earlier, "next_module": later}, axis=1, join="inner")
    pairs = both.groupby(["module", "next_module"]).size().reset_index(name="shared")
    shared = pairs["shared"].to_numpy()
    first, second = (pairs[end].map(both[end].value_counts()).to_numpy() for end in both)
    sizes = np.array(
        [
            pairs["module"].map(earlier.value_counts()),
            pairs["next_module"].map(later.value_counts()),
        ]
    )
    p = stats.hypergeom.sf(shared - 1, len(both), first, second).clip(0, 1)
    disjoint = np.ones(both.nunique().prod() - len(p))  # these pairs were tested too
    pairs = pairs.assign(
        expected=first * second / len(both),
        jaccard=shared / (sizes.sum(axis=0) - shared),
        p=p,
        fdr=false_discovery_rates(np.concatenate([p, disjoint]))[: len(p)],
    )
    is_large = shared >= np.maximum(FEWEST_SHARED, LEAST_SHARE * sizes.min(axis=0))
    return pairs[is_large & (pairs["fdr"] < LINK_FDR)]


def module_links(members: pd.DataFrame, stages: Sequence[str]) -> pd.DataFrame:
    """Links between neighbouring stages. A `main` link joins two that match each other best."""
    of = {stage: members[members["stage"] == stage].set_index("gene")["module"] for stage in stages}
    found = [
        links_between(of[stage], of[following]).assign(stage=stage, next_stage=following)
        for stage, following in pairwise(stages)
    ]
    found = [table[LINK_COLUMNS] for table in found if len(table)]
    links = pd.concat(found or [pd.DataFrame(columns=LINK_COLUMNS)], ignore_index=True)
    ranked = links.sort_values("jaccard", ascending=False, kind="stable")
    is_second = ranked.duplicated(KEY) | ranked.duplicated(["next_stage", "next_module"])
    return links.assign(main=~is_second)


def events(links: pd.DataFrame) -> pd.Series:
    """What each link is part of. In `regroups`, a split and a merger meet."""
    splits = links.duplicated(KEY, keep=False)
    merges = links.duplicated(["next_stage", "next_module"], keep=False)
    names = np.select(
        [splits & merges, splits, merges], ["regroups", "splits", "merges"], "persists"
    )
    return pd.Series(names, links.index)


def follow(modules: pd.DataFrame, links: pd.DataFrame, stages: Sequence[str]) -> pd.DataFrame:
    """Adds each module's `origin`, `fate` and `programme`. `modules` is in the order of `stages`.

    A programme is a chain of main links. Programme 1 has the most genes, weighed by stability.
    """
    keys = list(zip(modules["stage"], modules["module"], strict=True))
    starts = list(zip(links["stage"], links["module"], strict=True))
    ends = list(zip(links["next_stage"], links["next_module"], strict=True))

    def verdicts(at: list[tuple[str, int]], otherwise: str, edge: str) -> list[str | None]:
        seen: dict[tuple[str, int], str] = {}
        for key, event in zip(at, events(links), strict=True):
            seen[key] = event if seen.get(key, event) == event else "regroups"
        return [None if key[0] == edge else seen.get(key, otherwise) for key in keys]

    parents = {end: at for at, end, main in zip(starts, ends, links["main"], strict=True) if main}
    chain: dict[tuple[str, int], int] = {}
    for place, key in enumerate(keys):
        chain[key] = chain[parents[key]] if key in parents else place
    chains = pd.Series(list(chain.values()), modules.index)
    mass = (modules["genes"] * modules["stability"].fillna(1)).groupby(chains).sum()
    return modules.assign(
        programme=chains.map(mass.rank(ascending=False, method="first")).astype(int),
        origin=verdicts(ends, "appears", stages[0]),
        fate=verdicts(starts, "fades", stages[-1]),
    )
