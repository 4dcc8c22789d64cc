"""The trends of Figures 1 to 3 with intervals over embryos, as sequenced and at equal depth."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.dataset as ds

from embryome.arrays import Floats, Ints
from embryome.atlas.estimates import Estimate, embryo_weights, from_resamples
from embryome.atlas.gene_sets import match_sets, of_testable_size
from embryome.atlas.similarity import resampled_trends as resampled
from embryome.atlas.similarity.pooling import (
    cell_similarity,
    filter_status,
    gene_filters,
    pool_embryos,
)
from embryome.atlas.similarity.term_categories import category_of
from embryome.inputs.gene_sets import read_libraries
from embryome.steps.job import Job
from embryome.tables import read_table, write_table

Key = tuple[str, str]  # what is measured, and of what
Curves = dict[Key, dict[int, Floats]]  # at each time point, a value for each resample
Terms = dict[Key, dict[str, list[str]]]  # by category and library
GENE = ["level", "name", "gene"]


def categorised_terms(job: Job) -> Terms:
    terms: Terms = defaultdict(dict)
    for name, library in read_libraries(job.input.with_prefix("library_")).items():
        for term, genes in library.items():
            if category := category_of(term, job.settings["enrichment"]["categories"]):
                terms[f"{category} terms", name][term] = genes
    return terms


def cell_curve(
    path: Path, cells: pd.DataFrame, embryos: pd.Index, weights: Ints
) -> dict[int, Floats]:
    stored = np.load(path)
    labels = cells.loc[stored["kept"], ["time_order", "embryo"]]
    per_embryo = cell_similarity(stored["embeddings"][stored["kept"]], labels)
    per_embryo["embryo"] = embryos.get_indexer(per_embryo["embryo"])
    orders, pooled, which = resampled.pooled_again(per_embryo, weights, by="time_order")
    return dict(zip(orders.astype(int), pooled[which].T, strict=True))


def gene_values(
    per_embryo: pd.DataFrame,
    weights: Ints,
    terms: Terms,
    counted: list[str],
    filters: dict[str, Any],
    settings: dict[str, Any],
) -> Iterator[tuple[Key, Floats]]:
    """One time point. The genes that pass the filters in the data stay in every resample."""
    options, enrichment = settings["similarity"], settings["enrichment"]
    sizes = {key: enrichment[key] for key in ("min_size", "max_size")}
    pooled = pool_embryos(per_embryo, by=GENE)
    kept = per_embryo.merge(pooled.loc[filter_status(pooled, **filters) == "kept", GENE])
    for (level, name), group in kept.groupby(["level", "name"]):
        genes, similarity, which = resampled.pooled_again(group, weights, by="gene")
        if level != "time" and len(genes) >= options["min_genes"]:
            yield (level, name), resampled.row_medians(similarity)[which]
        for key, library in terms.items() if level == "time" else ():
            matched = match_sets(library, genes, among=counted)
            if sets := of_testable_size(matched, n_genes=len(genes), **sizes):
                top = enrichment["top_terms"]
                yield key, resampled.top_enrichment(similarity, [*sets.values()], top=top)[which]


def statistics(curves: Curves) -> Iterator[tuple[str, str, int, Floats]]:
    """What each one is, its subject, its number of points, and its value in each resample."""
    for (kind, name), curve in sorted(curves.items()):
        if kind != "cell_type" and curve:
            times, values = np.array([*curve], float), np.column_stack([*curve.values()])
            yield f"slope of {kind}", name, len(curve), resampled.slopes(times, values)
        others = curves.get(("housekeeping terms", name), {})
        if kind == "developmental terms" and (shared := sorted(curve.keys() & others.keys())):
            leads = np.column_stack([curve[order] - others[order] for order in shared])
            yield "lead of developmental terms", name, len(shared), resampled.row_medians(leads)
    types = [
        point for key in sorted(curves) if key[0] == "cell_type" for point in curves[key].items()
    ]
    if types:
        times, values = (
            np.array([t for t, _ in types], float),
            np.column_stack([v for _, v in types]),
        )
        yield (
            "chance that low similarity is later",
            "",
            len(types),
            resampled.chance_of_later(times, values),
        )


def run(job: Job) -> None:
    cells, terms = read_table(job.input["cells"]), categorised_terms(job)
    counted = read_table(job.input["counted"])["gene"].tolist()
    is_kept = np.load(job.input["sequenced_embeddings"])["kept"]
    embryos = pd.Index(cells.loc[is_kept, "embryo"].dropna().unique())
    resamples = job.settings["controls"]["resamples"]
    weights = embryo_weights(len(embryos), resamples=resamples, rng=job.rng())
    times = cells[["time_order", "time"]].dropna().drop_duplicates().sort_values("time_order")
    filters = gene_filters(job.settings["similarity"], cells)

    rows = []
    for depth in ("sequenced", "equal"):
        curves: Curves = defaultdict(dict)
        curves["cell similarity", ""] = cell_curve(
            job.input[f"{depth}_embeddings"], cells, embryos, weights
        )
        cosines = ds.dataset(job.input.all(f"{depth}_cosines"))
        for order, time in times.itertuples(index=False):
            per_embryo = cosines.to_table(filter=ds.field("time") == time).to_pandas()
            if per_embryo.empty:  # no cell passed QC, or reaches the common depth
                continue
            per_embryo["embryo"] = embryos.get_indexer(per_embryo["embryo"])
            for key, values in gene_values(
                per_embryo, weights, terms, counted, filters, job.settings
            ):
                curves[key][int(order)] = values
        rows += [
            (statistic, name, depth, points, *from_resamples(values, embryos=len(embryos)))
            for statistic, name, points, values in statistics(curves)
        ]
    columns = ["statistic", "name", "depth", "points", *Estimate._fields]
    write_table(pd.DataFrame(rows, columns=columns), job.output["trends"])
