"""Figures 1 to 4 and their analyses, on data too thin for most of what they show."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from embryome.atlas.networks.degrees import degree_distribution, fit_power_law
from embryome.atlas.similarity.cell_type_timing import cell_type_timing as timing_of
from embryome.atlas.similarity.domain_trends import domain_trends as trends_of
from embryome.atlas.similarity.enrichment import similarity_enrichment
from embryome.atlas.similarity.gene_similarity import STATUSES
from embryome.atlas.similarity.term_categories import summarise_enrichment
from embryome.claims.verdicts import Claim, claims_table, not_tested
from embryome.figures import (
    cell_type_timing,
    developmental_axis,
    domain_trends,
    enriched_terms,
    hourglass,
)
from embryome.figures.margins import write_margins

GENES = [f"gene{index}" for index in range(200)]
GSEA = {"min_size": 8, "max_size": 100, "permutations": 100, "seed": 0}
ENRICHMENT = {"categories": {"developmental": ["development"]}, "top_terms": 10, "fdr": 0.05}


def words_on(figure):
    figure.set_layout_engine("none")
    texts = [text for axes in figure.axes for text in (axes.title, *axes.texts)]
    return " ".join(" ".join(text.get_text() for text in texts).split())


def enrich(members, *, jobs=1, status="kept"):
    scores = pd.DataFrame({"gene": GENES, "similarity": np.linspace(1, 0.9, 200), "status": status})
    genes = pd.concat(scores.assign(time=f"0{order}", time_order=order) for order in range(2))
    parts = [
        similarity_enrichment(part, {"go": {"eye development": members}}, counted=GENES, **GSEA)
        for _, part in genes.groupby(genes["time_order"] % jobs)
    ]
    joined = (pd.concat(tables, ignore_index=True) for tables in zip(*parts, strict=True))
    return summarise_enrichment(*joined, **ENRICHMENT)


def words_on_terms(found):
    tables = {"terms": found.leading_terms, "overlap": found.coverage}
    return words_on(enriched_terms.draw(**tables, enrichment=ENRICHMENT))


def test_enrichment_is_the_same_in_any_number_of_jobs():
    one, two = (enrich([gene.upper() for gene in GENES[:40:2]], jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.enrichment, two.enrichment)
    assert one.over_time[["time", "significant"]].to_numpy().tolist() == [["00", 1], ["01", 1]]
    assert "names 10% of the ranked genes" in words_on_terms(one)


@pytest.mark.parametrize("status", ["kept", "too_variable"])
def test_a_library_that_matches_nothing_is_a_result(caplog, status):
    caplog.set_level("INFO", "embryome")
    found = enrich(["PAX6", "SIX3"], status=status)
    assert ("names 0%" in caplog.text) == (status == "kept")
    assert found.coverage["tested_sets"].tolist() == [0, 0]
    assert "No term" in words_on_terms(found)


def summary_of(median):
    rows = pd.DataFrame({"time": ["00", "01"], "time_order": [0, 1], "name": "NA"})
    rows[["q05", "q25", "median", "q75", "q95"]], rows[list(STATUSES)] = median, 0
    return pd.concat(rows.assign(level=level) for level in ("time", "domain", "cell_type"))


def curves_of(summary):
    curves = summary.assign(measure=summary["level"].replace("time", "cell similarity").to_numpy())
    return curves.rename(columns={"median": "value"}).assign(depth="equal", low=0.8, high=1.0)


@pytest.mark.parametrize(
    ("median", "trend", "timing"),
    [(0.9, "too few time points", "too few to compare"), (np.nan, "Too few genes", "No cell type")],
)
def test_two_time_points_give_no_trend_and_no_test(median, trend, timing):
    summary = summary_of(median)
    trends, lines = trends_of(summary, resamples=100, significance=0.05, seed=0)
    calls = trends[["domain", "slope"]].assign(panel="A", call="too few time points")
    tables = {"summary": summary, "curves": curves_of(summary)}
    assert trend in words_on(domain_trends.draw(**tables, trends=trends, lines=lines, calls=calls))
    units, tests = timing_of(summary, significance=0.05)
    assert timing in words_on(cell_type_timing.draw(**tables, units=units, tests=tests))


def test_figure_1_has_the_panels_that_the_columns_allow():
    summary = summary_of(np.nan)
    umap = summary[["time"]].assign(umap_1=range(6), umap_2=range(6))
    cells = summary.assign(similarity=0.9, between_embryo_sd=np.nan)
    tables = {"genes": summary, "cells": cells, "curves": curves_of(summary_of(0.9))}
    assert len(developmental_axis.draw(**tables, umap=umap).axes) == 3
    with_types = developmental_axis.draw(**tables, umap=umap.assign(cell_type=["a", None] * 3))
    assert "By cell type" in words_on(with_types)
    assert "Too few genes" in words_on(with_types)


def test_figure_4_says_when_no_power_law_can_be_fitted():
    degrees = np.array([1, 1, 2, 0])
    fit = fit_power_law(degrees, min_tail=50)
    measures = [
        "clustering",
        "stage_genes",
        "genes",
        "edges_before_pruning",
        "density_before_pruning",
    ]
    measures += [
        f"{algorithm}_{measure}{sd}"
        for algorithm in hourglass.ALGORITHMS
        for measure in ("modularity", "cross_module_weight")
        for sd in ("", "_sd")
    ]
    networks = pd.DataFrame([{"stage": "only", **dict.fromkeys(measures, 1), **vars(fit)}])
    figure = hourglass.draw(
        networks=networks, degrees=degree_distribution(degrees, fit).assign(stage="only")
    )
    assert "No stage has a tail" in words_on(figure)
    assert "α =" not in words_on(figure)


def test_a_figure_shows_its_verdicts():
    claims = [Claim("It dips.", "", 2, 1, 3, verdict="supported"), not_tested(Claim("It", ""), "")]
    figure = Figure()
    write_margins(figure, figure.bbox_inches, warnings=[], remarks=[], claims=claims_table(claims))
    shown = [text.get_text() for text in figure.texts]
    assert shown == ["It dips. 2 (1 to 3)", "supported", "It", "not tested"]
