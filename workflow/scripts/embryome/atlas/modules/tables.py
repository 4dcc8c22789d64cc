"""From each stage's bare modules to the tables that describe them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from embryome.atlas.gene_sets import Libraries
from embryome.atlas.modules.activity import core_genes, programme_activity, programme_pools
from embryome.atlas.modules.markers import stage_markers
from embryome.atlas.modules.matching import KEY, follow, module_links
from embryome.atlas.modules.naming import module_terms, named, with_centrality
from embryome.atlas.modules.picture import drawn_edges, places
from embryome.atlas.modules.pooled import Pools, embryo_mean
from embryome.inputs.gene_names import gene_finder
from embryome.streams import stream

FEWEST_GENES = 5  # a smaller module can be neither matched nor named


def assigned(members: pd.DataFrame) -> pd.DataFrame:
    members = members.dropna(subset="module").astype({"module": int, "stability": float})
    return members[members.groupby(KEY)["gene"].transform("size") >= FEWEST_GENES]


def programme_table(modules: pd.DataFrame, core: pd.DataFrame, terms: pd.DataFrame) -> pd.DataFrame:
    spans = modules.groupby("programme", as_index=False).agg(
        first_stage=("stage", "first"),
        last_stage=("stage", "last"),
        stability=("stability", "mean"),
    )
    spans["genes"] = spans["programme"].map(core.groupby("programme")["gene"].nunique())
    return spans.merge(named(core, terms.merge(modules[[*KEY, "programme"]]), ["programme"]))


def marker_table(
    pools: Pools,
    active: Pools,
    counted: pd.DataFrame,
    programmes: pd.DataFrame,
    genes: pd.DataFrame,
) -> pd.DataFrame:
    """For each stage, programmes and then genes. A gene has its programme at that stage."""
    kept = counted["kept"].to_numpy()
    by_gene = stage_markers(
        Pools(pools.labels, pools.counts[:, kept]), counted["gene"][kept].tolist()
    )
    homes = genes[["stage", "gene", "programme"]].rename(columns={"gene": "name"})
    by_gene = by_gene.merge(homes, how="left").assign(kind="gene")
    whole = stage_markers(active, programmes["programme"].tolist())
    names = whole["name"].map(programmes.set_index("programme")["name"])
    whole = whole.assign(programme=whole["name"], name=names, kind="programme")
    table = pd.concat([part for part in (whole, by_gene) if len(part)] or [whole])
    order = {stage: place for place, stage in enumerate(pools.labels["stage"].unique())}
    table = table.sort_values("stage", key=lambda stage: stage.map(order), kind="stable")
    return (
        table.astype({"programme": "Int64"}).set_index(["stage", "kind", "programme"]).reset_index()
    )


def gene_courses(pools: Pools, counted: pd.DataFrame) -> pd.DataFrame:
    """Each kept gene's counts per 10,000 at each time point, as a mean over embryos."""
    by_time, courses = pools.by_embryo_and("time"), {"gene": counted["gene"]}
    for time in by_time.labels["time"].unique():
        shares = embryo_mean(by_time.where(by_time.labels["time"] == time)).share
        courses[f"at {time}"] = (1e4 * shares).round(4)
    return pd.DataFrame(courses)[counted["kept"].to_numpy(bool)]


def describe_modules(
    members: pd.DataFrame,
    networks: Mapping[str, pd.DataFrame],
    pools: Pools,
    counted: pd.DataFrame,
    *,
    libraries: Libraries,
    factors: Sequence[str],
    enrichment: Mapping[str, Any],
    seed: int,
) -> dict[str, pd.DataFrame]:
    """`networks` is in the order of the stages. `counted` has a row for each gene of `pools`."""
    stages, names = list(networks), counted["gene"].tolist()
    find = gene_finder(names)
    genes = with_centrality(assigned(members), networks)
    genes["factor"] = genes["gene"].isin([names[at] for name in factors for at in find(name)])

    links = module_links(genes, stages)
    modules = genes.groupby(KEY, sort=False, as_index=False).agg(
        genes=("gene", "size"), stability=("stability", "mean")
    )
    modules = follow(modules, links, stages)
    genes = genes.merge(modules[[*KEY, "programme"]], how="left")
    terms = module_terms(genes, libraries, among=names, **enrichment)
    core = core_genes(genes)
    programmes = programme_table(modules, core, terms)
    active = programme_pools(pools, pd.Index(names), core)

    genes = genes.assign(core=genes.index.isin(core.index), x=0.0, y=0.0)
    edges = []
    for stage, network in networks.items():
        own = genes[genes["stage"] == stage]
        edges.append(drawn_edges(own, network).assign(stage=stage))
        if len(own):
            rng = stream(seed, "atlas.module_picture", stage=stage)
            genes.loc[own.index, ["x", "y"]] = places(own, edges[-1], rng=rng)
    return {
        "programmes": programmes,
        "modules": modules.merge(named(genes, terms, KEY), how="left"),
        "genes": genes,
        "links": links,
        "terms": terms,
        "activity": programme_activity(active),
        "courses": gene_courses(pools, counted),
        "markers": marker_table(pools, active, counted, programmes, genes),
        "edges": pd.concat([table for table in edges if len(table)] or edges),
    }
