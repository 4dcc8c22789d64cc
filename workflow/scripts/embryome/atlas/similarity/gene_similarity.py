"""Each gene's similarity across embryos, the paper's filters, and what they remove."""

import logging
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embryome.atlas.similarity.pooling import GROUP, pool_embryos
from embryome.model.tokens import Vocabulary
from embryome.replicates import has_embryos

log = logging.getLogger(__name__)

GENE = ["level", "name", "gene"]
# The fate of a gene, in the order in which the filters are applied.
STATUSES = ("too_few_embryos", "too_few_cells", "too_variable", "kept")
PAPERS_SD_LIMIT = 0.05


def filters_for(settings: Mapping[str, Any], vocabulary: Vocabulary) -> dict[str, Any]:
    """The filters of the `similarity` section. The limit on the SD follows the model's task."""
    filters = {key: settings[key] for key in ("min_embryos", "more_cells_than", "min_genes")}
    own_limit = PAPERS_SD_LIMIT if vocabulary.weights is None else math.inf
    return filters | {"max_pooled_sd": settings["max_pooled_sd"] or own_limit}


class GeneSimilarity(NamedTuple):
    summary: pd.DataFrame  # each group's quantiles, and how many genes met each fate
    by_time: pd.DataFrame  # every gene at each time point
    by_group: pd.DataFrame  # the kept genes of each domain and cell type


def filter_status(
    pooled: pd.DataFrame, *, min_embryos: int, more_cells_than: float, max_pooled_sd: float
) -> pd.Categorical:
    """For each gene, the first filter that removes it, or `kept`."""
    fails = [
        pooled["embryos"] < min_embryos,
        pooled["cells"] <= more_cells_than * pooled["embryos"],
        pooled["pooled_sd"] >= max_pooled_sd,
    ]
    return pd.Categorical.from_codes(np.select(fails, range(len(fails)), len(fails)), STATUSES)


def summarise_genes(pooled: pd.DataFrame, *, by: Sequence[str], min_genes: int) -> pd.DataFrame:
    """For each group, how many genes met each fate, and the quantiles of those that were kept.

    A group with fewer than `min_genes` kept genes gets no quantiles.
    """
    groups = [pooled[column] for column in by]

    def grouped(values: pd.DataFrame | pd.Series) -> pd.api.typing.DataFrameGroupBy:
        return values.groupby(groups, observed=True, sort=False)

    summary = grouped(pd.get_dummies(pooled["status"], dtype=int)).sum()
    summary.columns = list(STATUSES)
    summary.insert(0, "genes", summary.sum(axis=1))
    reached_last_filter = pooled["status"].isin(STATUSES[-2:])
    summary["median_pooled_sd"] = grouped(pooled["pooled_sd"].where(reached_last_filter)).median()
    kept = grouped(pooled["similarity"].where(pooled["status"] == "kept"))
    for name, share in {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}.items():
        summary[name] = kept.quantile(share).where(summary["kept"] >= min_genes)
    return summary.reset_index()


def pooled_time_points(
    cosines: Iterable[pd.DataFrame],
    cells: pd.DataFrame,
    *,
    min_embryos: int,
    more_cells_than: float,
    max_pooled_sd: float,
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each time point's table of `cosines`, and its genes pooled, with their `status`.

    With no embryos, a time point's cells are a single pool.
    """
    orders = cells.groupby("time", observed=True)["time_order"].first()
    min_embryos = min_embryos if has_embryos(cells) else 1
    for per_embryo in cosines:
        pooled, time = pool_embryos(per_embryo, by=GENE), per_embryo["time"].iloc[0]
        pooled.insert(2, "time", time)
        pooled.insert(3, "time_order", int(orders[time]))
        pooled["status"] = filter_status(
            pooled,
            min_embryos=min_embryos,
            more_cells_than=more_cells_than,
            max_pooled_sd=max_pooled_sd,
        )
        yield per_embryo, pooled


def report_filters(summary: pd.DataFrame) -> None:
    times = summary[summary["level"] == "time"]
    log.debug(times[["time", "genes", *STATUSES, "median_pooled_sd"]].to_string(index=False))
    if len(empty := times[times["median"].isna()]):
        embryos, cells, spread = (empty[status].sum() for status in STATUSES[:3])
        log.info(
            f"Too few genes pass the similarity filters at {', '.join(empty['time'])}. There, "
            f"similarity.min_embryos removed {embryos} genes, more_cells_than {cells} and "
            f"max_pooled_sd {spread}. The counts are in tables/similarity_summary.tsv."
        )


def gene_similarity(
    cosines: Iterable[pd.DataFrame],
    cells: pd.DataFrame,
    *,
    min_embryos: int,
    more_cells_than: float,
    max_pooled_sd: float,
    min_genes: int,
) -> GeneSimilarity:
    """`cosines` has a table for each time point, as `gene_cosines` gives them."""
    by_time, by_group, summaries = [], [], []
    for _, pooled in pooled_time_points(
        cosines,
        cells,
        min_embryos=min_embryos,
        more_cells_than=more_cells_than,
        max_pooled_sd=max_pooled_sd,
    ):
        summaries.append(summarise_genes(pooled, by=GROUP, min_genes=min_genes))
        is_whole = pooled["level"] == "time"
        by_time.append(pooled[is_whole].drop(columns=["level", "name"]))
        by_group.append(pooled[~is_whole & (pooled["status"] == "kept")].drop(columns="status"))

    summary = pd.concat(summaries).astype({"level": str, "name": str})
    summary = summary.sort_values(
        ["level", "time_order", "name"], ascending=[False, True, True], ignore_index=True
    )
    report_filters(summary)
    return GeneSimilarity(
        summary, pd.concat(by_time, ignore_index=True), pd.concat(by_group, ignore_index=True)
    )
