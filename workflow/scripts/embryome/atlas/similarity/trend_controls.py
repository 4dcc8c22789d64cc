"""The trends of Figures 1 to 3 with intervals over embryos, in the model and in the counts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Bools, Floats, Ints
from embryome.atlas.estimates import Estimate, embryo_weights, from_resamples
from embryome.atlas.gene_sets import Libraries, match_sets, of_testable_size
from embryome.atlas.similarity import resampled_trends as resampled
from embryome.atlas.similarity.cell_similarity import cell_cosines
from embryome.atlas.similarity.gene_similarity import GENE, pooled_time_points
from embryome.atlas.similarity.slopes import row_medians
from embryome.atlas.similarity.term_categories import category_of
from embryome.atlas.similarity.trend_statistics import (
    CELL_TYPE,
    CELLS,
    DOMAIN,
    Curve,
    Curves,
    Key,
    as_whole_change,
    statistics,
)
from embryome.streams import stream

SEQUENCED, EQUAL, COUNTS = "sequenced", "equal", "counts"
GENE_PERMUTATIONS = 200
TRENDS = ["statistic", "name", "depth", "points", "cells", "embryos", *Estimate._fields]
POINTS = ["measure", "name", "depth", "time", "time_order", *Estimate._fields]
Terms = dict[Key, dict[str, Sequence[str]]]  # by category and library


class AtDepth(NamedTuple):
    """What the model makes of the atlas at one depth."""

    embeddings: Floats  # of every cell
    kept: Bools
    cosines: Iterable[pd.DataFrame]  # as `gene_cosines` gives them


class Trends(NamedTuple):
    trends: pd.DataFrame  # by statistic and depth
    curves: pd.DataFrame  # by measure, depth and time point


def categorised_terms(libraries: Libraries, categories: Mapping[str, Sequence[str]]) -> Terms:
    terms: Terms = defaultdict(dict)
    for name, library in libraries.items():
        for term, genes in library.items():
            if category := category_of(term, categories):
                terms[f"{category} terms", name][term] = genes
    return terms


class Resampler:
    """One set of resamples of the embryos and permutations of the genes, for every curve."""

    def __init__(
        self, embryos: pd.Series, counted: Sequence[str], *, resamples: int, seed: int
    ) -> None:
        self.rng = stream(seed, "atlas.similarity_controls")
        self.embryos, self.counted = pd.Index(embryos.dropna().unique()), pd.Index(counted)
        self.weights = embryo_weights(len(self.embryos), resamples=resamples, rng=self.rng)
        self.keys = self.rng.random((GENE_PERMUTATIONS, len(counted)))

    def pooled(self, per_embryo: pd.DataFrame, *, by: str) -> tuple[pd.Index, Floats, Ints]:
        numbered = per_embryo.assign(embryo=self.embryos.get_indexer(per_embryo["embryo"]))
        return resampled.pooled_again(numbered, self.weights, by=by)

    def over_time(self, per_embryo: pd.DataFrame) -> Curve:
        orders, pooled, which = self.pooled(per_embryo, by="time_order")
        return dict(zip(orders.astype(int), pooled[which].T, strict=True))

    def enrichment(
        self, kept: pd.DataFrame, terms: Terms, *, min_size: int, max_size: int, top_terms: int
    ) -> Iterator[tuple[Key, Floats]]:
        """The best of many sets score well by chance, so each category has its own null."""
        genes, similarity, which = self.pooled(kept, by="gene")
        ranks = resampled.centred_ranks(similarity)
        keys = self.keys[:, self.counted.get_indexer(genes)]
        permuted = resampled.passed_on(ranks[which[0]], keys)
        for key, library in terms.items():
            matched = match_sets(library, genes, among=self.counted)
            sizes = {"n_genes": len(genes), "min_size": min_size, "max_size": max_size}
            if sets := [*of_testable_size(matched, **sizes).values()]:
                found, null = (
                    resampled.top_enrichment(each, sets, top=top_terms)
                    for each in (ranks, permuted)
                )
                yield key, resampled.beyond_chance(found[which], null)

    def estimate(self, values: Floats) -> Estimate:
        return from_resamples(values, embryos=len(self.embryos))


def model_curves(
    atlas: AtDepth,
    cells: pd.DataFrame,
    terms: Terms,
    resampler: Resampler,
    *,
    filters: Mapping[str, Any],
    term_limits: Mapping[str, int],
) -> Curves:
    """The genes that pass the filters in the data stay in every resample."""
    curves: Curves = defaultdict(dict)
    labels = cells.loc[atlas.kept, ["time_order", "embryo"]]
    curves[CELLS, ""] = resampler.over_time(cell_cosines(atlas.embeddings[atlas.kept], labels))
    per_gene = {key: limit for key, limit in filters.items() if key != "min_genes"}
    for per_embryo, pooled in pooled_time_points(atlas.cosines, cells, **per_gene):
        kept = per_embryo.merge(pooled.loc[pooled["status"] == "kept", GENE])
        order = int(pooled["time_order"].iloc[0])
        for (level, name), group in kept.groupby(["level", "name"], observed=True):
            if level != "time":
                genes, similarity, which = resampler.pooled(group, by="gene")
                if len(genes) >= filters["min_genes"]:
                    curves[level, name][order] = row_medians(similarity)[which]
            elif terms:
                for key, values in resampler.enrichment(group, terms, **term_limits):
                    curves[key][order] = values
    return curves


def count_curves(similarity: pd.DataFrame, like: Curves, resampler: Resampler) -> Curves:
    """From `CountSimilarity`'s table, at the time points where the model has a value."""
    curves: Curves = {}
    is_whole = similarity["level"] == "time"
    subjects = similarity["level"].mask(is_whole, CELLS), similarity["name"].mask(is_whole, "")
    for key, rows in similarity.groupby(list(subjects)):
        if len(rows := rows[rows["time_order"].isin([*like.get(key, {})])]):
            curves[key] = resampler.over_time(rows)
    return curves


def cells_behind(cells: pd.DataFrame, curves: Curves, key: Key) -> tuple[int, int]:
    """How many cells, and of how many embryos."""
    if key[0] in (DOMAIN, CELL_TYPE):
        points = [
            (name, order)
            for (kind, name), curve in curves.items()
            for order in curve
            if kind == key[0] and key[1] in (name, "")
        ]
        used = cells[pd.MultiIndex.from_frame(cells[[key[0], "time_order"]]).isin(points)]
    else:
        used = cells[cells["time_order"].isin([*curves[key]])]
    return len(used), used["embryo"].nunique()


def similarity_controls(
    atlases: Mapping[str, AtDepth],
    cells: pd.DataFrame,
    libraries: Libraries,
    *,
    counted: Sequence[str],
    count_similarity: pd.DataFrame | None,
    filters: Mapping[str, Any],
    settings: Mapping[str, Any],
) -> Trends:
    """Each statistic and each point of its curve, with intervals, at the depths of `atlases`.

    `counted` names every gene of the atlas, and `filters` come from `filters_for`.
    """
    options = settings["enrichment"]
    terms = categorised_terms(libraries, options["categories"])
    limits = {key: options[key] for key in ("min_size", "max_size", "top_terms")}
    kept = {depth: atlas.kept for depth, atlas in atlases.items()} | {COUNTS: atlases[EQUAL].kept}
    resampler = Resampler(
        cells.loc[np.any([*kept.values()], axis=0), "embryo"],
        counted,
        resamples=settings["controls"]["resamples"],
        seed=settings["seed"],
    )
    found = {
        depth: model_curves(atlas, cells, terms, resampler, filters=filters, term_limits=limits)
        for depth, atlas in atlases.items()
    }
    if count_similarity is not None:
        found[COUNTS] = count_curves(count_similarity, found[EQUAL], resampler)

    times = cells.drop_duplicates("time").set_index("time_order")["time"].to_dict()
    peak = {time: order for order, time in times.items()}.get(settings["claims"]["peak_time"])
    trends, points = [], []
    for depth, curves in found.items():
        for statistic, key, size, values in statistics(curves, peak=peak, rng=resampler.rng):
            if depth == COUNTS and key[0] != CELL_TYPE:
                values = as_whole_change(values, curves[key])
            behind = cells_behind(cells[kept[depth]], curves, key)
            trends.append((statistic, key[1], depth, size, *behind, *resampler.estimate(values)))
        points += [
            (*key, depth, times[order], order, *resampler.estimate(values))
            for key, curve in sorted(curves.items())
            for order, values in sorted(curve.items())
        ]
    return Trends(pd.DataFrame(trends, columns=TRENDS), pd.DataFrame(points, columns=POINTS))
