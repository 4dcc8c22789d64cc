"""The trends of Figures 1 to 3 with intervals over embryos, as sequenced and at equal depth."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from embryome.arrays import Bools, Floats, Ints
from embryome.atlas.estimates import Estimate, embryo_weights, from_resamples
from embryome.atlas.gene_sets import Libraries, match_sets, of_testable_size
from embryome.atlas.similarity.cell_similarity import cell_cosines
from embryome.atlas.similarity.gene_similarity import GENE, pooled_time_points
from embryome.atlas.similarity.resampled_trends import chance_of_later, pooled_again, top_enrichment
from embryome.atlas.similarity.slopes import row_medians, slopes
from embryome.atlas.similarity.term_categories import category_of
from embryome.streams import stream

Key = tuple[str, str]  # what is measured, and of what
Curves = dict[Key, dict[int, Floats]]  # at each time point, a value for each resample
Terms = dict[Key, dict[str, Sequence[str]]]  # by category and library


class AtDepth(NamedTuple):
    """What the model makes of the atlas at one depth."""

    embeddings: Floats  # of every cell
    kept: Bools
    cosines: Iterable[pd.DataFrame]  # as `gene_cosines` gives them


def categorised_terms(libraries: Libraries, categories: Mapping[str, Sequence[str]]) -> Terms:
    terms: Terms = defaultdict(dict)
    for name, library in libraries.items():
        for term, genes in library.items():
            if category := category_of(term, categories):
                terms[f"{category} terms", name][term] = genes
    return terms


def cell_curve(
    atlas: AtDepth, cells: pd.DataFrame, embryos: pd.Index, weights: Ints
) -> dict[int, Floats]:
    labels = cells.loc[atlas.kept, ["time_order", "embryo"]]
    per_embryo = cell_cosines(atlas.embeddings[atlas.kept], labels)
    per_embryo["embryo"] = embryos.get_indexer(per_embryo["embryo"])
    orders, pooled, which = pooled_again(per_embryo, weights, by="time_order")
    return dict(zip(orders.astype(int), pooled[which].T, strict=True))


def statistics(curves: Curves) -> Iterator[tuple[str, str, int, Floats]]:
    """What each one is, its subject, its number of points, and its value in each resample."""
    for (kind, name), curve in sorted(curves.items()):
        if kind != "cell_type" and curve:
            times, values = np.array([*curve], float), np.column_stack([*curve.values()])
            yield f"slope of {kind}", name, len(curve), slopes(times, values)
        others = curves.get(("housekeeping terms", name), {})
        if kind == "developmental terms" and (shared := sorted(curve.keys() & others.keys())):
            leads = np.column_stack([curve[order] - others[order] for order in shared])
            yield "lead of developmental terms", name, len(shared), row_medians(leads)
    types = [
        point for key in sorted(curves) if key[0] == "cell_type" for point in curves[key].items()
    ]
    if types:
        orders, columns = zip(*types, strict=True)
        chances = chance_of_later(np.array(orders, float), np.column_stack(columns))
        yield "chance that low similarity is later", "", len(types), chances


def similarity_controls(
    sequenced: AtDepth,
    equal: AtDepth,
    cells: pd.DataFrame,
    libraries: Libraries,
    *,
    counted: Sequence[str],
    min_embryos: int,
    more_cells_than: float,
    max_pooled_sd: float,
    min_genes: int,
    categories: Mapping[str, Sequence[str]],
    min_size: int,
    max_size: int,
    top_terms: int,
    resamples: int,
    seed: int,
) -> pd.DataFrame:
    """Each statistic with its interval at both depths. `counted` names every gene of the atlas.

    The genes that pass the filters in the data stay in every resample.
    """
    terms = categorised_terms(libraries, categories)
    embryos = pd.Index(cells.loc[sequenced.kept, "embryo"].dropna().unique())
    rng = stream(seed, "atlas.similarity_controls")
    weights = embryo_weights(len(embryos), resamples=resamples, rng=rng)

    def gene_values(kept: pd.DataFrame) -> Iterator[tuple[Key, Floats]]:
        """At one time point: each group's median, and the enrichment of each category."""
        for (level, name), group in kept.groupby(["level", "name"]):
            genes, similarity, which = pooled_again(group, weights, by="gene")
            if level != "time" and len(genes) >= min_genes:
                yield (level, name), row_medians(similarity)[which]
            for key, library in terms.items() if level == "time" else ():
                matched = match_sets(library, genes, among=counted)
                if sets := of_testable_size(
                    matched, n_genes=len(genes), min_size=min_size, max_size=max_size
                ):
                    yield key, top_enrichment(similarity, [*sets.values()], top=top_terms)[which]

    rows = []
    for depth, atlas in {"sequenced": sequenced, "equal": equal}.items():
        curves: Curves = defaultdict(dict)
        curves["cell similarity", ""] = cell_curve(atlas, cells, embryos, weights)
        for per_embryo, pooled in pooled_time_points(
            atlas.cosines,
            cells,
            min_embryos=min_embryos,
            more_cells_than=more_cells_than,
            max_pooled_sd=max_pooled_sd,
        ):
            kept = per_embryo.merge(pooled.loc[pooled["status"] == "kept", GENE])
            kept["embryo"] = embryos.get_indexer(kept["embryo"])
            for key, values in gene_values(kept):
                curves[key][int(pooled["time_order"].iloc[0])] = values
        rows += [
            (statistic, name, depth, points, *from_resamples(values, embryos=len(embryos)))
            for statistic, name, points, values in statistics(curves)
        ]
    return pd.DataFrame(rows, columns=["statistic", "name", "depth", "points", *Estimate._fields])
